import { expect } from 'vitest';
import { apiAt, it, ok } from '../support/fixtures.ts';

const fileWith = (round: number) => ({
  nodes: {
    door: { type: 'webhook', verify: 'token', secret: `private-token-${round}` },
    job: {
      type: 'pipeline',
      steps: {
        call: { type: 'http-request', url: 'http://127.0.0.1/', auth: { type: 'bearer', token: `private-${round}` } },
      },
    },
    post: {
      type: 'http-request',
      url: 'http://127.0.0.1/',
      auth: { type: 'basic', user: 'shop', password: 'private-password' },
      signingSecret: 'secret://signing',
    },
  },
  edges: [
    { from: 'door', to: 'job' },
    { from: 'job', to: 'post' },
  ],
});

it('hides from read_only a password that is written into a network', async ({ server, tenant }) => {
  const network = await tenant.deploy(fileWith(1));
  await network.redeploy(fileWith(2));
  const as = async (role) => apiAt(network.url, (await ok(tenant.post('/keys', { role }))).key);
  const [reader, user] = [await as('read_only'), await as('user')];

  for (const path of ['', '/versions/1', '/diff', '/diff?to=1']) {
    for (const accept of ['application/json', 'application/yaml']) {
      const { status, text } = await reader.get(path, { accept });
      expect([status, text], path).toEqual([200, expect.not.stringContaining('private')]);
      expect((await user.get(path, { accept })).text, path).toContain('private');
    }
  }
  const seen = await ok(reader.get());
  expect(seen.nodes.post).toMatchObject({ auth: { user: 'shop' }, signingSecret: 'secret://signing' });
  expect(await ok(user.get())).toMatchObject(fileWith(2));

  // A copy that is deployed must not take the mask for its token.
  await tenant.deploy(seen, 'copy');
  const door = apiAt(`${server.url}/v1/webhooks/${tenant.name}/copy/door`, seen.nodes.door.secret);
  expect((await door.post('', '{}')).body).toMatchObject({ code: 'HOOK_NOT_READY' });
});
