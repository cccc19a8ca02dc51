import { expect } from 'vitest';
import { apiAt, chain, createTenant, it, ok, processor } from '../support/fixtures.ts';
import { join } from './people-support.ts';
import { ROUTE_TABLE } from './route-table.ts';
import { expectProblem, INLINE_BYTES, routesOf } from './support.ts';

const T = '/v1/tenants/{tenant}';
const N = `${T}/networks/{network}`;
const PREFIXES = { T, N, X: `${N}/nodes/{node}`, E: `${N}/edges/{from}/{to}` };
const NAMES = { network: 'main', node: 'intake', from: 'intake', to: 'out' };
const ROLES = ['read_only', 'user', 'admin', 'owner'];

const EXPECTED = new Map(
  ROUTE_TABLE.trim()
    .split(/\n+/)
    .map((line) => line.split(/ +/))
    .map(([who, method, path]) => [`${method} ${path.replace(/^[TNXE]/, (letter) => PREFIXES[letter])}`, who]),
);

const nameOf = ({ method, template }) => `${method} ${template}`;
const bearer = (key) => ({ authorization: `Bearer ${key}` });
const keyFor = async (tenant, grant) => bearer((await ok(tenant.post('/keys', grant))).key);
const classesOf = (role) => [
  'caller',
  'signer',
  'tenant',
  ...ROLES.slice(0, ROLES.indexOf(role) + 1),
  ...(role === 'read_only' ? [] : ['node']),
];

async function guardedRoutes(server, tenant, names = {}) {
  const routes = await routesOf(server, { tenant, ...NAMES, ...names });
  return routes.filter((route) => EXPECTED.get(nameOf(route)) !== 'anyone');
}

/** How the request was met: 401, 403, `no tenant`, a 5xx, or `admitted`, whatever the route then made of it. */
async function outcomeOf(server, { method, path }, headers) {
  const response = await fetch(server.url + path, { method, headers });
  if (response.ok) {
    await response.body?.cancel();
    return 'admitted';
  }
  const { status, code } = await response.json();
  if (code === 'TENANT_NOT_FOUND') return 'no tenant';
  return status === 401 || status === 403 || status >= 500 ? status : 'admitted';
}

/** Walks every guarded route, and compares all the outcomes at once. `last` takes the caller or the tenant away. */
async function walk(server, tenant, headers, expected, last = `DELETE ${T}/membership`) {
  const routes = await guardedRoutes(server, tenant.name);
  const [found, wanted] = [{}, {}];
  for (const route of routes.sort((one, other) => Number(nameOf(one) === last) - Number(nameOf(other) === last))) {
    found[nameOf(route)] = await outcomeOf(server, route, headers);
    wanted[nameOf(route)] = expected(EXPECTED.get(nameOf(route)), route.template.startsWith(T));
  }
  expect(found).toEqual(wanted);
}

const admits = (classes) => (who) => (classes.includes(who) ? 'admitted' : 403);
const stateOf = async (tenant, network) => [await ok(tenant.get('/audit')), (await network.edge()).depth];

it('has an expectation for every route, and for no other', async ({ server }) => {
  const routes = await routesOf(server);
  expect(routes.map(nameOf).sort(), 'Give each route one line in route-table.ts').toEqual([...EXPECTED.keys()].sort());
  for (const route of routes.filter((each) => EXPECTED.get(nameOf(each)) === 'anyone')) {
    expect(await outcomeOf(server, route, {}), nameOf(route)).toBe('admitted');
  }
});

it('answers 401 with no key, an altered one or a revoked one', async ({ server, tenant }) => {
  const revoked = await ok(tenant.post('/keys', { role: 'owner' }));
  await ok(apiAt(server.url, revoked.key).get('/v1/me'));
  await ok(tenant.delete(`/keys/${revoked.id}`));
  const altered = tenant.key.replace(/.$/, (last) => (last === '0' ? '1' : '0'));
  for (const headers of [{}, bearer(altered), bearer(revoked.key)]) await walk(server, tenant, headers, () => 401);
  expect((await apiAt(tenant.url).get('/networks')).headers.get('www-authenticate')).toBe('Bearer');
});

it("answers another tenant's owner as for a tenant that is not there", async ({ server, tenant, deploy }) => {
  const network = await deploy(chain());
  await network.send('kept');
  const before = await stateOf(tenant, network);
  const stranger = await createTenant(server);
  const outside = (classes) => (who, inTenant) => (inTenant ? 'no tenant' : admits(classes)(who));
  await walk(server, tenant, bearer(stranger.key), outside([...classesOf('owner'), 'emitter']));
  await walk(server, tenant, await keyFor(stranger, { network: 'main', node: 'intake' }), outside(['caller']));
  await walk(
    server,
    tenant,
    (await join(server, stranger, 'owner')).headers,
    outside([...classesOf('owner'), 'person']),
  );
  const [real, absent] = await Promise.all(
    [tenant.name, 'nobody'].map((name) => apiAt(server.url, stranger.key).get(`/v1/tenants/${name}/networks`)),
  );
  expectProblem(real, 404);
  expect(real.text.replace(tenant.name, 'nobody')).toBe(absent.text);
  expect(await stateOf(tenant, network)).toEqual(before);
});

it.for(ROLES)('keeps a key and a person with the %s role to its routes', async (role, { server, tenant, deploy }) => {
  const network = await deploy(chain());
  await network.send('kept');
  const [key, person] = [await keyFor(tenant, { role }), await join(server, tenant, role)];
  const before = await stateOf(tenant, network);
  await walk(server, tenant, key, admits([...classesOf(role), ...(role === 'read_only' ? [] : ['emitter'])]));
  if (role === 'read_only') expect(await stateOf(tenant, network)).toEqual(before);
  const routes = await guardedRoutes(server, tenant.name);
  for (const route of routes.filter(({ method }) => method !== 'GET')) {
    expect(
      await outcomeOf(server, route, { cookie: person.headers.cookie }),
      `${nameOf(route)} from another site`,
    ).toBe(403);
  }
  await walk(server, tenant, person.headers, admits([...classesOf(role), 'person']));
});

it("keeps a node's key to that node", async ({ server, tenant, deploy }) => {
  await deploy(chain());
  for (const [grant, classes] of [
    [{ network: 'main', node: 'intake' }, ['node']],
    [{ network: 'main', node: 'out' }, []],
    [{ network: 'main', node: 'intak' }, []],
    [{ network: 'other', node: 'intake' }, []],
  ]) {
    await walk(server, tenant, await keyFor(tenant, grant), admits(['caller', 'tenant', ...classes]));
  }
});

it("admits the operator to all but a person's own routes", async ({ server, tenant, deploy }) => {
  await deploy(chain());
  await walk(
    server,
    tenant,
    bearer(server.adminKey),
    admits([...classesOf('owner'), 'operator', 'emitter']),
    `DELETE ${T}`,
  );
});

it('honours no bulk URL, receipt, id or cursor that is carried to another tenant', async ({
  server,
  tenant,
  deploy,
}) => {
  const failing = chain(processor('export default () => { throw new Error("no"); }'), { retry: { attempts: 1 } });
  const [network, faulty] = [await deploy(chain()), await deploy(failing, 'private-faulty')];
  const { cursor: tailCursor } = await ok(network.get('/edges/intake/out/tail'));
  await network.send('private'.repeat(INLINE_BYTES / 4));
  await network.send('private one', 'private two');
  await faulty.send('private three', 'private four');
  await expect.poll(() => faulty.deadLetters(), { timeout: 20_000 }).toHaveLength(2);
  await network.redeploy({ ...chain(), description: 'private' });
  const [letter] = await faulty.deadLetters();
  const key = await ok(tenant.post('/keys', { role: 'user', name: 'private' }));
  const invitation = await ok(tenant.post('/invitations', { email: 'private@example.com', role: 'user' }));
  const member = await join(server, tenant, 'user', 'private-member@example.com');
  const { receipt, messages } = await network.lease();
  const before = await stateOf(tenant, network);

  const stranger = await createTenant(server);
  const namesake = await stranger.deploy(chain());
  await stranger.deploy(failing, 'private-faulty');
  await namesake.send('own');
  await namesake.lease();
  const { url } = messages[0].bulk;
  await ok(apiAt(server.url, tenant.key).get(url));
  for (const carried of [url, url.replace(tenant.name, stranger.name)]) {
    expectProblem(await apiAt(server.url, stranger.key).get(carried), 404);
  }
  for (const [verb, more] of [
    ['ack', {}],
    ['nack', { error: 'no' }],
    ['extend', { leaseMs: 1000 }],
  ]) {
    expect([400, 404, 409, 422], verb).toContain(
      (await namesake.post(`/nodes/out/${verb}`, { receipt, ...more })).status,
    );
  }
  expect((await namesake.post('/nodes/out/receive', { ack: receipt })).status).toBeGreaterThanOrEqual(400);
  expect(await namesake.edge()).toMatchObject({ depth: 1 });
  for (const path of [
    `/keys/${key.id}`,
    `/invitations/${invitation.id}`,
    `/members/${member.id}`,
    `/networks/private-faulty/dead-letters/${letter.id}`,
  ]) {
    expectProblem(await stranger.delete(path), 404);
  }

  const takesCursor = ({ parameters, template }) =>
    template.startsWith(T) && parameters.some(({ name }) => name === 'cursor');
  const cursors = [tailCursor];
  for (const name of ['main', 'private-faulty']) {
    for (const { path } of (await guardedRoutes(server, tenant.name, { network: name })).filter(takesCursor)) {
      cursors.push((await apiAt(server.url, tenant.key).get(`${path}?limit=1`)).body.next);
    }
  }
  const given = [...new Set(cursors.filter(Boolean))];
  expect(given.length).toBeGreaterThan(5);
  for (const name of ['main', 'private-faulty']) {
    for (const { path } of (await guardedRoutes(server, stranger.name, { network: name })).filter(takesCursor)) {
      for (const cursor of given) {
        const { status, text } = await apiAt(server.url, stranger.key).get(
          `${path}?cursor=${encodeURIComponent(cursor)}`,
        );
        expect(status, `${path} at ${cursor}`).toBeLessThan(500);
        if (status === 200) expect(text.replaceAll('private-faulty', '')).not.toContain('private');
      }
    }
  }

  const stream = await fetch(`${namesake.url}/events`, {
    headers: { ...bearer(stranger.key), 'last-event-id': tailCursor },
  });
  const reader = stream.body.pipeThrough(new TextDecoderStream()).getReader();
  const status = JSON.parse(/^data: (.*)$/m.exec((await reader.read()).value)[1]);
  await reader.cancel();
  expect(status.edges).toMatchObject([{ depth: 1 }]);

  expect(await stateOf(tenant, network)).toEqual(before);
  expect(await faulty.deadLetters()).toHaveLength(2);
  await ok(network.post('/nodes/out/ack', { receipt }));
});

it('takes names that look like key prefixes or paths as names, and nothing more', async ({
  server,
  tenant,
  deploy,
}) => {
  const network = await deploy({ ...chain(), description: 'private' });
  await network.send('private');
  const [id] = (await ok(tenant.post('/invitations', { email: 'private@example.com', role: 'user' }))).token.split('_');
  const before = await stateOf(tenant, network);
  const stranger = await createTenant(server, `${tenant.name}.x`);
  await stranger.deploy(chain());
  const asStranger = apiAt(server.url, stranger.key);
  const odd = [id, '*', '__proto__', `millrace:{${id}}:`, `../../${tenant.name}/networks/main`, `../${id}/1`, 'a\0b'];
  for (const route of await guardedRoutes(server, stranger.name)) {
    const last = [...route.template.matchAll(/{(\w+)}/g)].at(-1)?.[1];
    for (const name of last ? odd : []) {
      const names = { tenant: stranger.name, ...NAMES, [last]: encodeURIComponent(name) };
      const { status, text } = await asStranger.request(
        route.method,
        route.template.replace(/{(\w+)}/g, (_, each) => names[each] ?? '1'),
      );
      expect(status, `${nameOf(route)} with ${name}: ${text}`).toBeLessThan(500);
      expect(text).not.toContain('private');
      if (last === 'tenant') expect(status).toBe(404);
    }
  }
  for (const name of [id, 'server', 'millrace']) {
    expect((await ok((await createTenant(server, name)).get('/networks'))).items).toEqual([]);
  }
  expect(await stateOf(tenant, network)).toEqual(before);
});
