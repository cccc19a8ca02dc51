import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Tests run the built CLI and the built sandbox worker, so they must never meet a stale build. */
export default function setup() {
  const script = fileURLToPath(new URL('../../scripts/build.js', import.meta.url));
  spawnSync(process.execPath, [script, 'sandbox-worker', 'cli', 'client'], { stdio: 'inherit' });
}
