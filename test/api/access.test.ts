import { expect } from 'vitest';
import { apiAt, chain, createTenant, it, ok } from '../support/fixtures.ts';
import { expectProblem, INLINE_BYTES, routesOf } from './support.ts';

const OPEN = ['/healthz', '/readyz', '/openapi.json'];
const SIGNING = ['signIn', 'signOut'];
const ANY_KEY = ['getMe', 'listNodeTypes', 'listTemplates', 'getBulk'];
const EXCHANGE = ['send', 'sendBatch', 'receive', 'ack', 'nack', 'extend'];

const keyFor = async (tenant, grant) => (await ok(tenant.post('/keys', grant))).key;

const guardedRoutes = async (server, tenant, network = 'main') =>
  (await routesOf(server, { tenant, network, node: 'intake', from: 'intake', to: 'out' })).filter(
    ({ path, operationId }) => !OPEN.includes(path) && !SIGNING.includes(operationId),
  );

it('answers no request without a valid key, except the probes, its own description and signing in', async ({
  server,
  tenant,
}) => {
  const revoked = await ok(tenant.post('/keys', { role: 'owner' }));
  await ok(apiAt(server.url, revoked.key).get('/v1/me'));
  expect((await tenant.delete(`/keys/${revoked.id}`)).status).toBe(204);
  const altered = tenant.key.replace(/.$/, (last) => (last === '0' ? '1' : '0'));
  for (const { method, path } of await guardedRoutes(server, tenant.name)) {
    for (const key of [undefined, altered, revoked.key]) {
      const reply = await apiAt(server.url, key).request(method, path);
      expectProblem(reply, 401);
      expect(reply.headers.get('www-authenticate')).toBe('Bearer');
    }
  }
  for (const path of OPEN) await ok(apiAt(server.url).get(path));
});

it("answers for another tenant's things as for a tenant that is not there", async ({ server, tenant, deploy }) => {
  const network = await deploy(chain());
  await network.send('a'.repeat(INLINE_BYTES + 1));
  const stranger = await createTenant(server);
  const asStranger = apiAt(server.url, stranger.key);
  for (const { method, path } of await guardedRoutes(server, tenant.name)) {
    if (!path.includes(tenant.name)) continue;
    const refusal = await asStranger.request(method, path);
    const absent = await asStranger.request(method, path.replace(tenant.name, 'nobody'));
    expectProblem(refusal, 404);
    expect(refusal.text.replace(tenant.name, 'nobody')).toBe(absent.text);
  }

  const { receipt, messages } = await network.lease();
  const [{ id: keyId }] = (await ok(tenant.get('/keys'))).items;
  expectProblem(await stranger.get('/networks/main'), 404);
  expectProblem(await stranger.delete(`/keys/${keyId}`), 404);
  expectProblem(await asStranger.get(messages[0].bulk.url.replace(tenant.name, stranger.name)), 404);
  const namesake = await stranger.deploy(chain());
  expect((await namesake.lease({ waitMs: 0 })).messages).toEqual([]);
  expect([400, 404, 409, 422]).toContain((await namesake.post('/nodes/out/ack', { receipt })).status);
  expect(await network.edge()).toMatchObject({ depth: 1 });
});

const isForOperator = ({ template }) => template === '/v1/tenants';
const isForAdmin = (route) => isForOperator(route) || route.template.includes('/keys');

it.for([
  [{ role: 'admin' }, isForOperator],
  [{ role: 'user' }, isForAdmin],
  [
    { role: 'read_only' },
    (route) => isForAdmin(route) || (route.method !== 'GET' && route.operationId !== 'createSignInLink'),
  ],
  [{ network: 'main', node: 'intake' }, ({ operationId }) => ![...ANY_KEY, ...EXCHANGE].includes(operationId)],
  [{ network: 'main', node: 'out' }, ({ operationId }) => !ANY_KEY.includes(operationId)],
  [{ network: 'other', node: 'intake' }, ({ operationId }) => !ANY_KEY.includes(operationId)],
])('keeps a key for %j to its own routes', async ([grant, isRefused], { server, tenant }) => {
  const api = apiAt(server.url, await keyFor(tenant, grant));
  for (const route of await guardedRoutes(server, tenant.name)) {
    const { status } = await api.request(route.method, route.path);
    expect(status === 403, `${route.operationId} answered ${status}`).toBe(isRefused(route));
    expect(status).toBeLessThan(500);
  }
});

it('lets no key make or revoke a higher one', async ({ tenant }) => {
  const [owner] = (await ok(tenant.get('/keys'))).items;
  const admin = apiAt(tenant.url, await keyFor(tenant, { role: 'admin' }));
  expectProblem(await admin.post('/keys', { role: 'owner' }), 403);
  expectProblem(await admin.delete(`/keys/${owner.id}`), 403);
  expect((await admin.post('/keys', { role: 'admin' })).status).toBe(201);
});

it('says whose a key is, and lists keys without their secrets', async ({ server, tenant }) => {
  const grant = { network: 'main', node: 'out' };
  const { id, key } = await ok(tenant.post('/keys', grant));
  const me = (bearer) => ok(apiAt(server.url, bearer).get('/v1/me'));
  expect(await me(key)).toEqual({ operator: false, tenant: tenant.name, id, ...grant });
  expect(await me(tenant.key)).toMatchObject({ tenant: tenant.name, role: 'owner' });
  expect(await me(server.adminKey)).toEqual({ operator: true });
  for (const bad of [
    {},
    { role: 'root' },
    { network: 'main' },
    { role: 'user', ...grant },
    { ...grant, node: 'a b' },
  ]) {
    expectProblem(await tenant.post('/keys', bad), 422);
  }
  const { items } = await ok(tenant.get('/keys'));
  expect(items).toHaveLength(2);
  expect(items).toContainEqual({ id, ...grant, createdAt: expect.any(String) });
});

it('lets the operator make, list and enter tenants', async ({ server }) => {
  const tenants = apiAt(`${server.url}/v1/tenants`, server.adminKey);
  expect(await tenants.post('', { name: 'a' })).toMatchObject({ status: 201, body: { name: 'a' } });
  expectProblem(await tenants.post('', { name: 'a' }), 409);
  for (const name of ['', '..', 'a/b', 7]) expectProblem(await tenants.post('', { name }), 422);
  expect((await ok(tenants.get('?limit=1'))).items).toMatchObject([{ name: 'a' }]);
  expect((await tenants.put('/a/networks/main', chain())).status).toBe(201);
  expectProblem(await tenants.get('/nobody/networks'), 404);
});
