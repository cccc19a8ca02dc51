import type { ReactNode } from 'react';
import type { Ends } from '../state/edits.ts';

export const EdgeSettings = (_: Ends): ReactNode => null;
