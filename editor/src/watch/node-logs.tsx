import type { ReactNode } from 'react';

export const NodeLogs = (_props: { name: string }): ReactNode => null;
