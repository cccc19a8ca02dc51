import { readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { notices, packageFolder } from './notices.js';
import { dist, publish, root } from './output.js';

/** Every start loads these, and one file loads much sooner than their hundreds. Other packages stay dependencies. */
const BUNDLED = [
  '@millrace/',
  '@marcbachmann/cel-js',
  'commander',
  'croner',
  'express',
  'helmet',
  'ioredis',
  'sucrase',
  'xstate',
  'yaml',
  'zod',
];

const thirdPartyExternal = {
  name: 'third-party-external',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer }) => {
      const isWanted = kind === 'entry-point' || BUNDLED.some((name) => path.startsWith(name));
      return isWanted || packageFolder(relative(root, importer)) ? undefined : { path, external: true };
    });
  },
};

/** Bundled CommonJS still asks for Node's own modules with `require`. */
const REQUIRE = "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);";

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
export async function bundle(name, source, { portable = false } = {}) {
  const { outputFiles, metafile } = await build({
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
    banner: portable ? {} : { js: REQUIRE },
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  if (!portable) await publish(join(dist, `${name}-NOTICES.md`), await notices(Object.keys(metafile.inputs)));
  // The entry goes last: it must never name a chunk that is not there yet.
  const isEntry = ({ path }) => path === join(dist, `${name}.js`);
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) await publish(file.path, file.contents);
}
