/** The browser-safe entry: nothing here may import from Node or from the rest of the engine. */

export { connectionProblem } from './connection.ts';
export { cyclesOf } from './cycles.ts';
export { diffNetworks } from './diff.ts';
export { duration, parseDuration } from './duration.ts';
export * from './errors.ts';
export * from './event-types.ts';
export { FILE_LIMITS } from './file-limits.ts';
export { edgeSchema, MESSAGE_TYPES } from './file-schema.ts';
export { formatNetworkFile } from './format-file.ts';
export * from './limits.ts';
export type * from './message.ts';
export { isName, NAME_RULE } from './name.ts';
export type * from './network.ts';
export type * from './node-doors.ts';
export type * from './node-tools.ts';
export * from './node-type.ts';
export { parseNetworkFile } from './parse-file.ts';
export { isRecord, pathText } from './path.ts';
export { problemsOf } from './problems.ts';
export { resolveNetwork } from './resolve.ts';
export { bitsOf, parseRouteKey, routeTable } from './route-table.ts';
export * from './schema-check.ts';
export { tenantDeleted, tenantSuspended } from './standing.ts';
export { structureProblems } from './structure.ts';
export { invalidNetwork, type LibraryNames, loadNetwork, type ValidationContext, validateNetwork } from './validate.ts';
export type * from './wire.ts';
export { chooseFrom, didYouMean, quoted } from './words.ts';
