import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { dist, publish, root } from './output.js';

/** Our own workspaces are bundled; every other package stays a dependency of the root. */
const thirdPartyExternal = {
  name: 'third-party-external',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('@millrace/') ? undefined : { path, external: true },
    );
  },
};

/** `import text from './file?raw'`, as Vite and Vitest read it. */
const rawText = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -'?raw'.length)),
      suffix: '?raw',
    }));
    bundler.onLoad({ filter: /./ }, async ({ path, suffix }) =>
      suffix === '?raw' ? { contents: await readFile(path), loader: 'text' } : undefined,
    );
  },
};

/** Builds `source` into dist/NAME.js. What it imports dynamically goes beside it, as NAME-*.js. */
export async function bundle(name, source) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: { [name]: source },
    outdir: dist,
    chunkNames: `${name}-[name]-[hash]`,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    plugins: [rawText, thirdPartyExternal],
    write: false,
    logLevel: 'silent',
  });
  // The entry goes last: it must never name a chunk that is not there yet.
  const isEntry = ({ path }) => path === join(dist, `${name}.js`);
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) await publish(file.path, file.contents);
}
