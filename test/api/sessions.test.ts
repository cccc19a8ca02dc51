import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { millrace, printed } from '../cli/support.ts';
import { apiAt, chain, createTenant, it, ok } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { spawnServer } from '../support/server.ts';
import { cookieOf, expectProblem, OWN_PAGE, signIn } from './support.ts';

const linkFor = (server, key, body?) => ok(apiAt(server.url, key).post('/v1/sign-in-links', body));
const me = (server, cookie) => apiAt(server.url).get('/v1/me', { cookie });

it('signs in one browser with a link, and says where it leads', async ({ server, tenant }) => {
  const landing = { tenant: tenant.name, network: 'main' };
  const { token, path } = await linkFor(server, tenant.key, { landing });
  expect(path).toBe(`/#/sign-in/${token}`);
  const [first, second] = (await Promise.all([1, 2].map(() => signIn(server, { link: token })))).sort(
    (one, other) => one.status - other.status,
  );
  expect(first.body).toMatchObject({ tenant: tenant.name, role: 'owner', landing });
  expectProblem(second, 401, 'LINK_UNKNOWN');
  expect((await me(server, cookieOf(first))).body).toMatchObject({ tenant: tenant.name, role: 'owner' });
});

it('keeps the cookie from scripts, other sites, other ports and, behind TLS, plain HTTP', async ({
  server,
  tenant,
}) => {
  const setCookie = async (headers?) => (await signIn(server, { key: tenant.key }, headers)).headers.get('set-cookie');
  const plain = await setCookie();
  expect(plain).toMatch(new RegExp(`^millrace_session_${new URL(server.url).port}=.*HttpOnly; SameSite=Strict$`));
  expect(await setCookie({ 'x-forwarded-proto': 'https' })).toContain('; Secure');
});

it("gives a cookie its key's rights, and lets it change things only with the header", async ({ server, tenant }) => {
  const put = (headers) => apiAt(tenant.url).put('/networks/main', chain(), headers);
  const cookie = cookieOf(await signIn(server, { key: tenant.key }));
  expectProblem(await put({ cookie }), 403, 'SESSION_HEADER_MISSING');
  await ok(put({ cookie, ...OWN_PAGE }));
  const { key } = await ok(tenant.post('/keys', { role: 'read_only' }));
  expectProblem(await put({ cookie: cookieOf(await signIn(server, { key })), ...OWN_PAGE }), 403, 'FORBIDDEN');
});

it('refuses a bad sign-in, and sets no cookie', async ({ server, tenant }) => {
  const { key } = await ok(tenant.post('/keys', { network: 'main', node: 'out' }));
  const { token } = await linkFor(server, tenant.key);
  for (const [status, proof, headers] of [
    [401, { key: 'wrong' }],
    [401, { key: token }],
    [403, { key }],
    [403, { key: tenant.key }, { origin: 'http://elsewhere.example' }],
    [422, {}],
    [422, { key: tenant.key, link: token }],
  ]) {
    const reply = await signIn(server, proof, headers);
    expectProblem(reply, status);
    expect(reply.headers.get('set-cookie')).toBeNull();
  }
  expectProblem(await me(server, `millrace_session_${new URL(server.url).port}=${token}`), 401);
});

it('ends a session on signing out, and sessions and links with their key', async ({ server, tenant }) => {
  const { id, key } = await ok(tenant.post('/keys', { role: 'user' }));
  const [left, kept] = [cookieOf(await signIn(server, { key })), cookieOf(await signIn(server, { key }))];
  const { token } = await linkFor(server, key);
  await ok(apiAt(server.url).delete('/v1/sessions/current', undefined, { cookie: left, ...OWN_PAGE }));
  expectProblem(await me(server, left), 401, 'SESSION_ENDED');
  await ok(me(server, kept));
  await ok(tenant.delete(`/keys/${id}`));
  expectProblem(await me(server, kept), 401, 'SESSION_ENDED');
  expectProblem(await signIn(server, { link: token }), 401);
});

it('prints a link with `millrace open`', async ({ server, tenant, deploy }) => {
  await deploy(chain());
  const open = (network) => millrace(['open', network, '--url', server.url, '--key', tenant.key]);
  const [base, link] = (await printed(open('main'))).trim().split('/#/sign-in/');
  expect(base).toBe(server.url);
  expect((await signIn(server, { link })).body.landing).toEqual({ tenant: tenant.name, network: 'main' });
  expect(await open('absent')).toMatchObject({ code: 1, stdout: '' });
});

test('keeps only expiring hashes in Redis, which any server honours while their key stands', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const one = await spawnServer({ redis: redis.url, args: ['--demo'] });
  onTestFinished(() => one.stop());
  const other = await spawnServer({ redis: redis.url, data: one.data, adminKey: 'another-admin-key' });
  onTestFinished(() => other.stop());
  const client = new Redis(redis.url);
  onTestFinished(() => client.disconnect());
  const proxied = { 'x-forwarded-host': 'millrace.example' };

  await expect.poll(() => one.output()).toContain('/#/sign-in/');
  const link = /sign-in\/(\w+)/.exec(one.output())?.[1];
  const demo = await signIn(other, { link }, proxied);
  expect(demo.body).toMatchObject({ role: 'owner', landing: { tenant: 'demo', network: 'orders' } });
  const operator = cookieOf(await signIn(one, { key: one.adminKey }, proxied));
  const statusOf = async (server, cookie) => (await apiAt(server.url).get('/v1/me', { cookie, ...proxied })).status;
  expect([await statusOf(one, cookieOf(demo)), await statusOf(one, operator)]).toEqual([200, 200]);
  expect(await statusOf(other, operator)).toBe(401);

  const { token } = await linkFor(one, (await createTenant(one)).key);
  const names = [...(await client.keys('*:session:*')), ...(await client.keys('*:link:*'))];
  expect(names).toHaveLength(3);
  for (const name of names) expect(await client.ttl(name)).toBeGreaterThan(0);
  const stored = [...names, ...(await client.mget(names))].join();
  for (const secret of [token, operator.split('=')[1]]) expect(stored).not.toContain(secret);
});
