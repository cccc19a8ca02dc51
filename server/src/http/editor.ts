import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { MillraceError } from '@millrace/engine';
import { Router } from 'express';

/** The build puts the editor beside the server's own bundle. */
const BUILT = new URL('./editor/', import.meta.url);
const FILE_NAME = /^[\w-][\w.-]{0,200}$/;

interface Asset {
  readonly plain: Buffer;
  readonly gzipped: Buffer;
}

export const signInPath = (token: string): string => `/#/sign-in/${token}`;

const policyWith = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

const noSuchFile = (): MillraceError =>
  new MillraceError('EDITOR_FILE_NOT_FOUND', 'The editor has no such file.', {
    kind: 'not-found',
    fix: 'Reload the page. In a checkout, run `npm run build` first.',
  });

const read = (file: URL): Promise<Buffer> =>
  readFile(file).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' || error.code === 'EISDIR' ? noSuchFile() : error;
  });

/** The editor's page and its assets. An asset's name holds a hash of its content, so it is kept for good. */
export function editorFiles(folder: URL = BUILT): Router {
  const assets = new Map<string, Asset>();
  const assetNamed = async (name: string): Promise<Asset> => {
    const known = assets.get(name);
    if (known) return known;
    if (!FILE_NAME.test(name)) throw noSuchFile();
    const plain = await read(new URL(`assets/${name}`, folder));
    const asset = { plain, gzipped: await promisify(gzip)(plain, { level: 9 }) };
    assets.set(name, asset);
    return asset;
  };
  return Router()
    .get('/', async (_request, response) => {
      const page = String(await read(new URL('index.html', folder)));
      const nonce = randomBytes(18).toString('base64');
      response.set('Content-Security-Policy', policyWith(nonce)).type('html').send(page.replaceAll('CSP_NONCE', nonce));
    })
    .get('/assets/:name', async (request, response) => {
      const { plain, gzipped } = await assetNamed(request.params.name);
      const compressed = request.acceptsEncodings('gzip') === 'gzip';
      response.set({ 'Cache-Control': 'public, max-age=31536000, immutable', Vary: 'Accept-Encoding' });
      if (compressed) response.set('Content-Encoding', 'gzip');
      response.type(extname(request.params.name)).send(compressed ? gzipped : plain);
    });
}
