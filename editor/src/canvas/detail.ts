import { createContext } from 'react';

/** Below this zoom, numbers are too small to read, and so are not drawn. */
export const DETAIL_ZOOM = 0.35;

export const Detailed = createContext(true);
