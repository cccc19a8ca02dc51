// Installs Millrace outside the checkout in both ways that users do, and uses each copy. The git install takes the
// last commit, not the working tree.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from './build/output.js';

const STEP_MS = 10 * 60_000;
const QUIET = ['--no-audit', '--no-fund', '--prefer-offline', '--loglevel=error'];

const run = (cwd, program, args, input = '') =>
  execFileSync(program, args, { cwd, input, encoding: 'utf8', timeout: STEP_MS, stdio: ['pipe', 'pipe', 'inherit'] });

function installFromTarball(folder) {
  const [{ filename }] = JSON.parse(run(root, 'npm', ['pack', '--json', '--pack-destination', folder]));
  writeFileSync(join(folder, 'package.json'), '{}');
  run(folder, 'npm', ['install', ...QUIET, `./${filename}`]);
  return { project: folder, cli: join(folder, 'node_modules/.bin/millrace') };
}

function installFromGit(folder) {
  const url = `git+${pathToFileURL(root).href.replace(/\/$/, '')}`;
  run(folder, 'npm', ['install', ...QUIET, '--global', '--install-links', '--prefix', folder, url]);
  return { project: join(folder, 'lib'), cli: join(folder, 'bin/millrace') };
}

function checkOrders({ project, cli }) {
  const network = join(project, 'node_modules/millrace/examples/orders.yaml');
  const order = { id: 'A-1', items: [{ qty: 2, price: 150 }] };
  const output = run(
    project,
    cli,
    ['run', network, '--send', 'intake=-', '--receive', 'review'],
    JSON.stringify(order),
  );
  assert.deepEqual(JSON.parse(output), { ...order, total: 300 });
}

function checkClient({ project }) {
  const listNames = "console.log(Object.keys(await import('millrace/client')).join())";
  const names = run(project, process.execPath, ['--input-type=module', '--eval', listNames]).trim();
  assert.notEqual(names, '', 'millrace/client exports nothing');

  // Whatever it exports must have types that stand without our workspaces.
  writeFileSync(join(project, 'uses.mts'), `export { ${names} } from 'millrace/client';\n`);
  const nodeTypes = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const tsc = [join(root, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext'];
  execFileSync(process.execPath, [...tsc, ...nodeTypes, 'uses.mts'], { cwd: project, stdio: 'inherit' });
}

const scratch = mkdtempSync(join(tmpdir(), 'millrace-package-'));
try {
  for (const [source, install] of Object.entries({ tarball: installFromTarball, git: installFromGit })) {
    const folder = join(scratch, source);
    mkdirSync(folder);
    const copy = install(folder);
    checkOrders(copy);
    checkClient(copy);
    console.log(`Installed from ${source}: it runs the orders network, and millrace/client imports with its types.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
