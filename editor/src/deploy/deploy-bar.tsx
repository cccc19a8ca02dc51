import type { ReactNode } from 'react';

export const DeployBar = (): ReactNode => null;
