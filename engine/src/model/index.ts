/** The browser-safe entry: nothing here may import from Node or from the rest of the engine. */
export * from './errors.ts';
export * from './limits.ts';
export type * from './message.ts';
export type * from './network.ts';
export * from './node-type.ts';
export type * from './wire.ts';
