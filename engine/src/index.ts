export type * from './api.ts';
export { openBlobStore } from './bulk/open-store.ts';
export { Engine, type EngineOptions } from './engine.ts';
export * from './model/index.ts';
export type * from './ports.ts';
export { createSandbox, type SandboxOptions } from './sandbox/sandbox.ts';
export { holdBulkDeletion } from './store/bulk.ts';
export { HINTS, tenantPrefix } from './store/keys.ts';
export { asUnavailable, connectRedis } from './store/redis.ts';
