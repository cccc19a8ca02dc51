import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/**
 * Tests run the built CLI and sandbox worker, so each run builds them afresh. A target that fails says why, and the
 * tests that do not need it still run; `npm test` stops at such a failure before it gets here.
 */
export default function setup() {
  const script = fileURLToPath(new URL('../../scripts/build.js', import.meta.url));
  spawnSync(process.execPath, [script, 'sandbox-worker', 'cli', 'client'], { stdio: 'inherit' });
}
