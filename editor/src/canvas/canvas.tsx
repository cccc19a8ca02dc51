import type { ReactNode } from 'react';

export const Canvas = (): ReactNode => null;
