import { readFile } from 'node:fs/promises';
import { isRecord } from '@millrace/engine';
import { ANSWER_MS, badReference, notGranted, type Provider, unavailable } from './provider.ts';

const VAULT = 'Vault';
const SEGMENT = /^(?!\.+$)[\p{L}\p{N}_.,:=@+~-]+$/u;

export interface VaultOptions {
  url: string;
  namespace?: string;
  token?: string;
  /** Read for each request, so that an agent can renew it. It wins over `token`. */
  tokenFile?: string;
}

/** By whole segments, so `kv/acme` does not open `kv/acme-rival`. */
const isUnder = (grant: string, path: string): boolean => `${path}/`.startsWith(`${grant.replace(/\/\*?$/, '')}/`);

async function tokenOf({ token = '', tokenFile }: VaultOptions): Promise<string> {
  if (!tokenFile) return token;
  return readFile(tokenFile, 'utf8').catch(() => Promise.reject(unavailable(VAULT, 'its token file cannot be read')));
}

async function ask(options: VaultOptions, path: string): Promise<{ status: number; body: unknown }> {
  const [mount, ...rest] = path.split('/').map(encodeURIComponent);
  const { url, namespace } = options;
  const token = (await tokenOf(options)).trim();
  try {
    const response = await fetch(`${url.replace(/\/+$/, '')}/v1/${mount}/data/${rest.join('/')}`, {
      headers: {
        'x-vault-token': token,
        'x-vault-request': 'true',
        ...(namespace && { 'x-vault-namespace': namespace }),
      },
      // The token would follow a redirect to any host.
      redirect: 'manual',
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    return { status: response.status, body: await response.json().catch(() => undefined) };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    throw unavailable(VAULT, `it could not be reached (${cause?.code ?? name})`);
  }
}

/** `secret://vault/mount/path#field`, from a KV version 2 engine. */
export const vaultProvider = (options: VaultOptions | undefined): Provider => ({
  admit(path, { grants }) {
    const segments = path.split('/');
    if (segments.length < 2 || !segments.every((segment) => SEGMENT.test(segment))) {
      throw badReference(path, 'Write secret://vault/mount/path#field, with no "..", "//", spaces or escapes.');
    }
    if (!grants.vaultPaths.some((grant) => isUnder(grant, path))) throw notGranted(`${path} in Vault`, 'vaultPaths');
  },

  async read(path) {
    if (!options) throw unavailable(VAULT, 'the server was started without --vault');
    const { status, body } = await ask(options, path);
    // A 404 that is not JSON is a proxy's, and says nothing about the secret.
    if (status === 404 && isRecord(body)) return undefined;
    if (status === 403) throw unavailable(VAULT, "the server's token has expired, or may not read that path");
    if (status !== 200) throw unavailable(VAULT, `it answered ${status}`);
    const version = isRecord(body) ? body.data : undefined;
    if (isRecord(version) && isRecord(version.metadata) && isRecord(version.data)) return version.data;
    throw unavailable(VAULT, 'its answer is not that of a KV version 2 engine');
  },
});
