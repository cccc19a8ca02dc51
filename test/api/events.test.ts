import { createClient } from '@millrace/client';
import { expect, onTestFinished, test } from 'vitest';
import { apiAt, chain, createTenant, it, ok } from '../support/fixtures.ts';
import { spawnServer } from '../support/server.ts';
import { cookieOf, OWN_PAGE, signIn } from './support.ts';

/** Gathers statuses. `ended` gives the error that ended them, if one did. */
function watch(server, { name, key }, signal?) {
  const seen = [];
  const gather = async () => {
    const network = createClient({ url: server.url, key }).tenant(name).network('main');
    for await (const status of network.watch(signal)) seen.push(status);
  };
  return { seen, ended: gather().catch((error) => error), begun: () => expect.poll(() => seen[0]).toBeDefined() };
}

it('streams the status as it changes, until the watcher leaves', async ({ server, tenant, deploy }) => {
  const network = await deploy(chain());
  const leaving = new AbortController();
  const { seen, ended, begun } = watch(server, tenant, leaving.signal);
  await begun();
  await network.send('a', 'b');
  await network.redeploy({ ...chain(), description: 'New.' });
  await expect.poll(() => seen.at(-1)).toMatchObject({ version: 2, edges: [{ depth: 2 }] });
  leaving.abort();
  expect(await ended).toBeUndefined();
});

it('says why a stream ends: a revoked key, or a network that is gone', async ({ server, tenant, deploy }) => {
  expect(await watch(server, tenant).ended).toMatchObject({ status: 404 });
  const network = await deploy(chain());
  const { id, key } = await ok(tenant.post('/keys', { role: 'read_only' }));
  const [reader, owner] = [watch(server, { name: tenant.name, key }), watch(server, tenant)];
  await reader.begun();
  await owner.begun();
  await ok(tenant.delete(`/keys/${id}`));
  expect(await reader.ended).toMatchObject({ status: 401, code: 'KEY_UNKNOWN' });
  await ok(network.delete());
  expect(await owner.ended).toMatchObject({ status: 404 });
});

it("ends a session's stream when it signs out", async ({ server, tenant, deploy }) => {
  const network = await deploy(chain());
  const cookie = cookieOf(await signIn(server, { key: tenant.key }));
  const stream = await fetch(`${network.url}/events`, { headers: { cookie } });
  expect(stream.headers.get('content-type')).toBe('text/event-stream');
  await ok(apiAt(server.url).delete('/v1/sessions/current', undefined, { cookie, ...OWN_PAGE }));
  expect(await stream.text()).toMatch(/^event: status\n.*event: problem\ndata: {"status":401,"code":"SESSION_ENDED"/s);
});

test('ends its streams in good order when the server stops', async () => {
  const server = await spawnServer();
  onTestFinished(() => server.stop());
  const network = await (await createTenant(server)).deploy(chain());
  const stream = await fetch(`${network.url}/events`, { headers: { authorization: `Bearer ${network.key}` } });
  expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
  expect(await stream.text()).toMatch(/^event: status\n/);
});
