export type * from './api.ts';
export * from './model/index.ts';
export type * from './ports.ts';
