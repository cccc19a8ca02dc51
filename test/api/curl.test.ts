import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { chain, it } from '../support/fixtures.ts';

/** Only the key is added to the headers that curl sends by itself. */
async function curl(api, path, args, input = '') {
  const common = ['-qsS', '--noproxy', '*', '-w', '\n%{http_code}', '-H', `Authorization: Bearer ${api.key}`];
  const running = promisify(execFile)('curl', [...common, ...args, api.url + path]);
  running.child.stdin.on('error', () => undefined).end(input);
  const [body, status] = (await running).stdout.split('\n');
  return { status: Number(status), body: JSON.parse(body) };
}

it('deploys, sends, receives and acks with curl alone', async ({ tenant }) => {
  const at = (path, ...rest) => curl(tenant, `/networks/main${path}`, ...rest);
  const yaml = 'nodes:\n  a: { type: external }\n  b: { type: external }\nedges:\n  - { from: a, to: b }\n';
  expect(await at('', ['-T', '-'], yaml)).toEqual({ status: 201, body: { version: 1 } });
  expect(await at('/nodes/a/messages', ['-d', 'x=1+2&é'])).toMatchObject({ status: 202 });
  expect(await at('/nodes/a/messages', ['-X', 'POST'])).toMatchObject({ status: 202 });
  expect(await at('/nodes/a/batches', ['-d', '{"messages":[{"body":"b"}]}'])).toMatchObject({ status: 202 });
  const { body } = await at('/nodes/b/receive', ['-X', 'POST']);
  expect(body.messages).toMatchObject([{ body: 'x=1+2&é' }, { body: '' }, { body: 'b' }]);
  expect(await at('/nodes/b/ack', ['-d', JSON.stringify({ receipt: body.receipt })])).toMatchObject({ status: 200 });
});

it('takes or refuses an upload that expects 100-continue', async ({ deploy }) => {
  const network = await deploy(chain());
  const large = 'line\r\n'.repeat(500_000);
  const flags = ['-X', 'POST', '-T', '-', '-H', 'Expect: 100-continue', '--expect100-timeout', '60'];
  const upload = (api, node) => curl(api, `/nodes/${node}/messages`, flags, large);
  expect(await upload({ ...network, key: 'wrong' }, 'intake')).toMatchObject({ status: 401 });
  expect(await upload(network, 'nobody')).toMatchObject({ status: 404 });
  expect(await upload(network, 'intake')).toMatchObject({ status: 202 });
  expect(await network.receive(1)).toEqual([large]);
});
