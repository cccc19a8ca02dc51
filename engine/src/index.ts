export type * from './api.ts';
export { openBlobStore } from './bulk/open-store.ts';
export * from './model/index.ts';
export type * from './ports.ts';
export { createSandbox, type SandboxOptions } from './sandbox/sandbox.ts';
