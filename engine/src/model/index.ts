/** The browser-safe entry: nothing here may import from Node or from the rest of the engine. */

export { cyclesOf } from './cycles.ts';
export { duration, parseDuration } from './duration.ts';
export * from './errors.ts';
export { MESSAGE_TYPES } from './file-schema.ts';
export * from './limits.ts';
export type * from './message.ts';
export { isName, NAME_RULE } from './name.ts';
export type * from './network.ts';
export * from './node-type.ts';
export { resolveNetwork } from './resolve.ts';
export type * from './wire.ts';
export { didYouMean, quoted } from './words.ts';
