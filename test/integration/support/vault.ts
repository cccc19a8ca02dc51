import { randomUUID } from 'node:crypto';
import { apiAt, ok } from '../../support/fixtures.ts';
import { startService } from './service.ts';

export type TestVault = Awaited<ReturnType<typeof startVault>>;

/** A real Vault in development mode, with KV version 2 at `secret/`. It keeps nothing over a restart but its token. */
export async function startVault() {
  const token = `dummy-${randomUUID()}`;
  const apiOn = (port: number) => apiAt(`http://127.0.0.1:${port}/v1`, token);
  const service = await startService({
    tool: 'vault',
    args: ({ port }) => ['server', '-dev', `-dev-root-token-id=${token}`, `-dev-listen-address=127.0.0.1:${port}`],
    ready: ({ port }) => ok(apiOn(port).post('/secret/data/ready', { data: { ready: 'yes' } })),
  });
  const api = apiOn(service.port);
  return {
    ...service,
    url: `http://127.0.0.1:${service.port}`,
    token,
    /** Requests under /v1, with the root token. */
    api,
    write: (path: string, data: object) => ok(api.post(`/secret/data/${path}`, { data })),
  };
}
