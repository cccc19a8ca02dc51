import { expect } from 'vitest';
import { apiAt, chain, it, ok } from '../support/fixtures.ts';
import { expectProblem } from './support.ts';

const keyFor = async (tenant, grant) => (await ok(tenant.post('/keys', grant))).key;

it('lets no key make or revoke a higher one', async ({ tenant }) => {
  const [owner] = (await ok(tenant.get('/keys'))).items;
  const admin = apiAt(tenant.url, await keyFor(tenant, { role: 'admin' }));
  expectProblem(await admin.post('/keys', { role: 'owner' }), 403);
  expectProblem(await admin.delete(`/keys/${owner.id}`), 403);
  expect((await admin.post('/keys', { role: 'admin' })).status).toBe(201);
});

it('lets no key make one that outlives it', async ({ tenant }) => {
  const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
  const brief = apiAt(tenant.url, await keyFor(tenant, { role: 'owner', expiresAt }));
  expectProblem(await brief.post('/keys', { role: 'user', expiresAt: '2999-01-01T00:00:00+02:00' }), 403);
  const { id } = await ok(brief.post('/keys', { role: 'user', name: 'Heir' }));
  expect((await ok(tenant.get('/keys'))).items).toContainEqual(
    expect.objectContaining({ id, name: 'Heir', expiresAt }),
  );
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
    { ...grant, name: 'two\nlines' },
    { ...grant, expiresAt: 'soon' },
    { ...grant, expiresAt: '2020-01-01T00:00:00Z' },
  ]) {
    expectProblem(await tenant.post('/keys', bad), 422);
  }
  const { items } = await ok(tenant.get('/keys'));
  expect(items).toHaveLength(2);
  expect(items).toContainEqual({
    id,
    ...grant,
    createdAt: expect.any(String),
    createdBy: { kind: 'key', id: (await me(tenant.key)).id, name: 'First key' },
    lastUsedAt: expect.any(String),
  });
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
