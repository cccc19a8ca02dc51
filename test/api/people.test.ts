import { expect } from 'vitest';
import { millrace, printed } from '../cli/support.ts';
import { apiAt, chain, createTenant, it, ok } from '../support/fixtures.ts';
import { accept, browserAt, invite, join, newEmail, PASSWORD } from './people-support.ts';
import { expectProblem, signIn } from './support.ts';

const reset = (server, { token }, password = 'a brand new password') =>
  apiAt(server.url).post('/v1/password-resets', { token, password });

it('takes a person from an invitation to two tenants, a new password, and out again', async ({ server, tenant }) => {
  const email = newEmail();
  const [link, spare] = [await invite(tenant, ` ${email.toUpperCase()}`, 'user'), await invite(tenant, email, 'admin')];
  const offer = await ok(apiAt(server.url).post('/v1/invitations/inspect', { token: link.token }));
  expect(offer).toEqual({ tenant: tenant.name, email, role: 'user' });
  expect((await tenant.get('/invitations')).text).not.toContain(link.token.slice(-64));
  expectProblem(await accept(server, link, 'short'), 422, 'BAD_PASSWORD');
  expectProblem(await accept(server, link, PASSWORD, { origin: 'http://elsewhere.example' }), 403);
  const replies = await Promise.all([accept(server, link), accept(server, link)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 401]);
  expectProblem(await accept(server, spare), 401, 'LINK_UNKNOWN');
  expectProblem(await tenant.post('/invitations', { email, role: 'user' }), 409, 'ALREADY_MEMBER');

  const other = await createTenant(server, `z-${tenant.name}`);
  const person = await join(server, other, 'read_only', email);
  expect((await person.me()).body.tenants).toEqual([
    { name: tenant.name, role: 'user' },
    { name: other.name, role: 'read_only' },
  ]);
  await ok(person.request('PUT', `/v1/tenants/${tenant.name}/networks/main`, chain()));
  expectProblem(await person.in('PUT', '/networks/main', chain()), 403, 'FORBIDDEN');
  const forged = await apiAt(tenant.url).delete('/networks/main', undefined, { cookie: person.headers.cookie });
  expectProblem(forged, 403, 'SESSION_HEADER_MISSING');

  const change = (current) =>
    person.request('POST', '/v1/me/password', { current, password: 'cafe\u0301 au lait, twice' });
  expectProblem(await change('not the password'), 422, 'WRONG_PASSWORD');
  const renewed = browserAt(server, await change(PASSWORD));
  expectProblem(
    await browserAt(
      server,
      replies.find(({ status }) => status === 201),
    ).me(),
    401,
    'SESSION_ENDED',
  );
  await ok(signIn(server, { email, password: 'caf\u00e9 au lait, twice' }));

  await ok(renewed.request('DELETE', `/v1/tenants/${other.name}/membership`));
  expectProblem(await renewed.request('GET', `/v1/tenants/${other.name}/networks`), 404);
  await ok(tenant.delete(`/members/${person.id}`));
  expectProblem(await renewed.me(), 401);
  expectProblem(await apiAt(server.url, server.adminKey).post('/v1/reset-links', { email }), 404);
});

it('lets no one give or take more than they hold, or remove the last owner', async ({ server, tenant }) => {
  const [owner, admin] = [await join(server, tenant, 'owner'), await join(server, tenant, 'admin')];
  const higher = await invite(tenant, newEmail(), 'owner');
  for (const [method, path, body] of [
    ['POST', '/invitations', { email: newEmail(), role: 'owner' }],
    ['DELETE', `/invitations/${higher.id}`],
    ['POST', '/keys', { role: 'owner' }],
    ['PATCH', `/members/${admin.id}`, { role: 'owner' }],
    ['PATCH', `/members/${owner.id}`, { role: 'user' }],
    ['DELETE', `/members/${owner.id}`],
    ['POST', `/members/${owner.id}/reset-links`],
  ]) {
    expectProblem(await admin.in(method, path, body), 403, 'FORBIDDEN');
  }
  expectProblem(await owner.in('DELETE', '/membership'), 409, 'LAST_OWNER');
  expectProblem(await tenant.patch(`/members/${owner.id}`, { role: 'admin' }), 409, 'LAST_OWNER');

  await ok(owner.in('PATCH', `/members/${admin.id}`, { role: 'owner' }));
  const both = [owner, admin];
  const links = await Promise.all(
    both.map((each) => ok(each.in('POST', '/invitations', { email: newEmail(), role: 'owner' }))),
  );
  const stepDowns = await Promise.all(both.map((each) => each.in('PATCH', `/members/${each.id}`, { role: 'admin' })));
  expect(stepDowns.map(({ status }) => status).sort()).toEqual([200, 409]);
  expectProblem(await accept(server, links[stepDowns.findIndex(({ status }) => status === 200)]), 401, 'LINK_UNKNOWN');
});

it("keeps an account that opens another tenant from this tenant's links", async ({ server, tenant }) => {
  const person = await join(server, tenant, 'user');
  const resetLink = () => tenant.post(`/members/${person.id}/reset-links`);
  const early = await ok(resetLink());
  const other = await createTenant(server);
  const invitation = await invite(other, person.email, 'owner');
  expectProblem(await accept(server, invitation, 'the choice of the inviter'), 401, 'WRONG_PASSWORD');
  expectProblem(await other.post(`/members/${person.id}/reset-links`), 404);
  expectProblem(await accept(server, invitation, 'short'), 422, 'BAD_PASSWORD');
  await ok(accept(server, invitation));
  expectProblem(await resetLink(), 403, 'RESET_REFUSED');
  expectProblem(await reset(server, early), 401, 'LINK_UNKNOWN');
  await ok(person.me());

  const link = await ok(apiAt(server.url, server.adminKey).post('/v1/reset-links', { email: person.email }));
  expectProblem(await reset(server, link, 'short'), 422);
  await ok(browserAt(server, await reset(server, link)).me());
  expectProblem(await reset(server, link), 401, 'LINK_UNKNOWN');
  expectProblem(await person.me(), 401);
  for (const each of [tenant, other]) {
    expect((await ok(each.get('/audit?limit=2'))).items).toMatchObject([
      { action: 'resetPassword', actor: { name: person.email } },
      { action: 'createResetLink', actor: { kind: 'operator' } },
    ]);
  }
});

it('deletes with a tenant its links, and the accounts that open no other', async ({ server, tenant }) => {
  const other = await createTenant(server);
  const [only, shared] = [await join(server, tenant, 'owner'), await join(server, tenant, 'user')];
  await join(server, other, 'user', shared.email);
  const open = await invite(tenant, newEmail(), 'user');
  await ok(apiAt(tenant.url, server.adminKey).delete());
  await expect.poll(async () => (await only.me()).status, { timeout: 20_000 }).toBe(401);
  expect((await shared.me()).body.tenants).toEqual([{ name: other.name, role: 'user' }]);
  expectProblem(await accept(server, open), 401, 'LINK_UNKNOWN');
  await expect.poll(server.output).toMatch(new RegExp(`"action":"deleteTenant".*"tenant":"${tenant.name}"`));
});

it('records each change once, without traffic, refusals, bodies or keys', async ({ server, tenant, deploy }) => {
  const network = await deploy({ ...chain(), description: 'private words' });
  await network.send('a message');
  await network.receive(1);
  await ok(tenant.post('/validate', chain()));
  await ok(network.post('/edges/intake/out/pause'));
  expectProblem(await tenant.delete('/networks/absent'), 404);
  const { id, key } = await ok(tenant.post('/keys', { role: 'user', name: 'Deploys' }));
  await ok(apiAt(tenant.url, key).delete('/networks/main'));

  const first = await ok(tenant.get('/audit?limit=3'));
  const second = await ok(tenant.get(`/audit?limit=3&cursor=${first.next}`));
  const items = [...first.items, ...second.items];
  expect(second.next).toBeNull();
  expect(items.map(({ action, target }) => [action, target])).toEqual([
    ['deleteNetwork', { network: 'main' }],
    ['createKey', { id, role: 'user', name: 'Deploys' }],
    ['pauseEdge', { network: 'main', from: 'intake', to: 'out' }],
    ['deployNetwork', { network: 'main', version: '1' }],
    ['createTenant', {}],
  ]);
  expect(items[0].actor).toEqual({ kind: 'key', id, name: 'Deploys' });
  expectProblem(await tenant.get('/audit?cursor=nonsense'), 400, 'BAD_CURSOR');
  expect(server.output()).not.toContain('could not be recorded');
});

it('manages people and reads the audit log from the command line', async ({ server, tenant }) => {
  const cli = (...args) => printed(millrace([...args, '--url', server.url, '--key', tenant.key]));
  const email = newEmail();
  const [, token] = (await cli('people', 'invite', email, '--role', 'admin')).trim().split('/#/invitation/');
  await ok(accept(server, { token }));
  await cli('people', 'role', email, 'read_only');
  expect(await cli('people', 'list')).toMatch(new RegExp(`${email} +A person +read_only`));
  await ok(reset(server, { token: (await cli('people', 'reset', email)).trim().split('/').at(-1) }));
  await cli('keys', 'create', '--role', 'user', '--name', 'Nightly', '--expires', '90d');
  const log = await cli('audit');
  expect(log).toContain(`email=${email} from=admin to=read_only`);
  expect(log).toMatch(/createKey .*name=Nightly expiresAt=\d{4}-/);
});
