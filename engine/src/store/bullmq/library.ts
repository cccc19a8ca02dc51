import { createRequire } from 'node:module';
import queue from './queue.lua?raw';

const require = createRequire(import.meta.url);

/** One of BullMQ's own scripts, as a Lua function of its KEYS and ARGV. */
function wrapped(name: string, keys: number): string {
  const exported: Record<string, { content: string }> = require(`bullmq/dist/cjs/scripts/${name}-${keys}.js`);
  return `local function ${name}(KEYS, ARGV)\n${exported[name]?.content}\nend`;
}

/** The Lua that adds, reads and retires jobs. Nothing outside this folder knows how BullMQ stores them. */
export const queueLibrary: string = [
  wrapped('addStandardJob', 9),
  wrapped('moveToActive', 11),
  wrapped('moveToFinished', 14),
  queue,
].join('\n');
