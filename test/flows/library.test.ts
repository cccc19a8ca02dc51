import { createClient } from '@millrace/client';
import { expect } from 'vitest';
import { expectProblem, INLINE_BYTES } from '../api/support.ts';
import { chain, createTenant, it, ok, processor } from '../support/fixtures.ts';

const schema = {
  type: 'object',
  required: ['id'],
  properties: { items: { type: 'array', items: { properties: { qty: { type: 'integer', minimum: 1 } } } } },
};
const auditor = 'export default (message) => ({ order: message.json().id })';
const ONCE = { retry: { attempts: 1 } };

function sending(type: string) {
  const file = chain();
  return { ...file, nodes: { ...file.nodes, intake: { type: 'external', sends: type } } };
}

it('keeps the versions of a type, and refuses one that could not work', async ({ server, tenant }) => {
  const { types } = createClient({ url: server.url, key: tenant.key }).tenant(tenant.name);
  expect((await tenant.put('/types/order', { schema, sample: '{"id":1}' })).status).toBe(201);
  expect(await types.set('order', { sample: '{"id":1}', schema })).toEqual({ version: 1 });
  expect(await types.set('order', { schema, enforce: true, auditor }, { ifVersion: 1 })).toEqual({ version: 2 });
  await expect(types.set('order', {}, { ifVersion: 1 })).rejects.toMatchObject({ status: 412 });
  await Promise.all(['a', 'b', 'c'].map((description) => types.set('order', { description, schema, auditor })));
  const first = await types.versions('order', { limit: 3 });
  const rest = await types.versions('order', { cursor: first.next });
  expect([...first.items, ...rest.items].map(({ version }) => version)).toEqual([5, 4, 3, 2, 1]);
  expect(await types.get('order', 1)).toMatchObject({ name: 'order', version: 1, sample: '{"id":1}', schema });
  expect((await types.list()).items).toMatchObject([{ name: 'order', version: 5, enforce: false, audited: true }]);
  expect(await types.check('order', '{"id":7}')).toEqual({ errors: [], attributes: { order: 7 } });
  expect((await types.check('order', '{}')).errors).toMatchObject([{ path: 'body.id' }]);

  const faulty = {
    schema: { schema: { type: 'strnig' } },
    'sample.items[0].qty': { schema, sample: '{"id":1,"items":[{"qty":0}]}' },
    auditor: { auditor: 'export default (' },
    sample: { auditor: 'export default () => ({ deep: {} })', sample: 'x' },
    enforce: { enforce: true },
  };
  for (const [path, definition] of Object.entries(faulty)) {
    const reply = await tenant.put('/types/order', definition);
    expectProblem(reply, 422);
    expect(reply.body.errors).toMatchObject([{ path }]);
  }
  expectProblem(await tenant.put('/types/json', {}), 422, 'INVALID_NAME');
  expectProblem(await tenant.put('/types/a:b', {}), 422, 'INVALID_NAME');
  expect((await tenant.get('/types/ordre')).body.fix).toBe('Did you mean "order"?');

  await types.delete('order');
  await types.set('order', {});
  expect((await types.versions('order')).items).toMatchObject([{ version: 1 }]);
});

it('keeps the last 100 earlier versions, and refuses to grow past its size', async ({ tenant }) => {
  for (let version = 1; version <= 103; version++) await ok(tenant.put('/types/order', { description: `${version}` }));
  expect((await ok(tenant.get('/types/order/versions/3'))).description).toBe('3');
  expectProblem(await tenant.get('/types/order/versions/2'), 404, 'VERSION_NOT_FOUND');

  const large = { code: `export default () => 1; //${'x'.repeat(1_000_000)}` };
  for (let count = 0; count < 8; count++) await ok(tenant.put(`/functions/f${count}`, large));
  expectProblem(await tenant.put('/functions/f8', large), 409, 'LIBRARY_FULL');
  await ok(tenant.delete('/functions/f0'));
  await ok(tenant.put('/functions/f8', large));
});

it('refuses a deploy that names what the library lacks, and a deletion of what is in use', async ({ tenant }) => {
  await ok(tenant.put('/types/order', {}));
  await ok(tenant.put('/functions/price', { code: 'export default (message) => message' }));
  const slips = await tenant.put('/networks/main', chain({ type: 'processor', function: 'pirce', sends: 'ordre' }));
  expect(slips.body.errors).toMatchObject([
    { path: 'nodes.step1.sends', fix: 'Did you mean "order"?' },
    { path: 'nodes.step1.function', fix: 'Did you mean "price"?' },
  ]);
  const step = { type: 'processor', function: 'price', sends: 'order' };
  const clash = await tenant.put('/networks/main', chain([step, { ...step, receives: 'json', code: '' }]));
  expect(clash.body.errors.map(({ path }) => path)).toEqual(['edges[1]', 'nodes.step2.function']);

  const network = await tenant.deploy(chain(step));
  expectProblem(await tenant.delete('/types/order'), 409, 'TYPE_IN_USE');
  expect((await tenant.delete('/functions/price')).body).toMatchObject({ detail: '"price" is used by main/step1.' });
  await network.redeploy(chain());
  await ok(tenant.delete('/functions/price'));
  expectProblem(await network.post('/rollback', { version: 1 }), 422, 'INVALID_NETWORK');
});

it('runs a named function, and its config, as they stand now', async ({ tenant }) => {
  const stamp = (mark: string) => ({ code: `export default (m, { config }) => '${mark}' + config.a + config.b` });
  await ok(tenant.put('/functions/stamp', stamp('old')));
  await ok(tenant.put('/functions/pick', { code: 'export default () => 1' }));
  await ok(tenant.put('/config', { config: { a: 1, b: 1 } }));
  const network = await tenant.deploy(
    chain([
      { type: 'processor', function: 'stamp', config: { b: 2 } },
      { type: 'router', function: 'pick', routes: { 1: ['out'] } },
    ]),
  );
  await network.send('x');
  expect(await network.receive(1)).toEqual(['old12']);

  expectProblem(await tenant.put('/functions/stamp', { code: 'export default (' }), 422, 'INVALID_FUNCTION');
  await ok(tenant.put('/functions/stamp', stamp('new')));
  await ok(tenant.put('/config', { config: { a: 3 } }, { 'if-match': '"1"' }));
  await network.send('x');
  expect(await network.receive(1)).toEqual(['new32']);
  expect(await ok(tenant.get('/config'))).toEqual({ config: { a: 3 }, version: 2 });
});

it('checks at the door only once a type is enforced, and adds what its auditor picks', async ({ tenant }) => {
  await ok(tenant.put('/types/order', { schema }));
  const network = await tenant.deploy(sending('order'));
  const post = (body: string) => network.post('/nodes/intake/messages', body);
  await network.send('not JSON');
  expect(await network.receiveMessages(1)).toMatchObject([{ type: 'order', body: 'not JSON' }]);

  await ok(tenant.put('/types/order', { schema, enforce: true, auditor }));
  const bad = '{"id":2,"items":[{"qty":1},{"qty":0}]}';
  const replies = await Promise.all(['{"id":1}', bad, '{"id":1}', '{"id":1}'].map(post));
  expect(replies.map(({ status }) => status)).toEqual([202, 422, 202, 202]);
  expectProblem(replies[1], 422, 'TYPE_MISMATCH');
  expect(replies[1].body.detail).toContain('body.items[1].qty must be >= 1');
  const batch = await network.post('/nodes/intake/batches', { messages: [{ body: '{"id":3}' }, { body: bad }] });
  expect(batch.body.errors).toMatchObject([{ path: 'messages[1].body.items[1].qty' }]);
  const pad = 'é'.repeat(INLINE_BYTES);
  expectProblem(await post(JSON.stringify({ pad })), 422, 'TYPE_MISMATCH');
  await ok(post(JSON.stringify({ id: 'large', pad })));
  await network.send({ body: '{"id":9007199254740993}', attributes: { own: true, order: 'forged' } });

  expect((await network.receiveMessages(5)).map(({ attributes }) => attributes)).toEqual([
    ...Array(3).fill({ order: 1 }),
    { order: 'large' },
    { own: true, order: '9007199254740993' },
  ]);
  expect((await network.edge()).depth).toBe(0);
});

it('faults a message whose node sends a bad body, and none of its outputs goes on', async ({ tenant }) => {
  await ok(tenant.put('/types/order', { schema, enforce: true, auditor }));
  const file = chain({ ...processor('export default (message) => message.json()'), sends: 'order' }, ONCE);
  const network = await tenant.deploy(file);
  await network.send('[{"id":1},{"id":2}]', '[]', '[{"id":3},{}]', '{"id":{}}', '{"id":4}');
  expect((await network.receiveMessages(3)).map(({ attributes }) => attributes.order)).toEqual([1, 2, 4]);
  expect(await network.deadLetters()).toMatchObject([
    { message: { body: '[{"id":3},{}]' }, failure: { code: 'TYPE_MISMATCH' } },
    { message: { body: '{"id":{}}' }, failure: { code: 'AUDITOR_FAILED' } },
  ]);
  const trial = await ok(network.post('/try', { file, node: 'step1', message: { body: '{}' } }));
  expect(trial.failure.detail).toContain('body.id is required');
});

it('settles nothing when an ack sends a bad body', async ({ tenant }) => {
  await ok(tenant.put('/types/order', { schema, enforce: true, auditor }));
  const network = await tenant.deploy(chain({ type: 'external', sends: 'order' }));
  await network.send({ body: 'x', attributes: { own: 1 } });
  const { receipt } = await network.lease({}, 'step1');
  const ack = (body: string) => network.post('/nodes/step1/ack', { receipt, send: [{ body }] });
  expect((await ack('{}')).body.errors).toMatchObject([{ path: 'send[0].body.id' }]);
  await ok(ack('{"id":1}'));
  expect(await network.receiveMessages(1)).toMatchObject([{ attributes: { own: 1, order: 1 } }]);
});

it('lets an auditor do nothing but read', async ({ tenant }) => {
  const reaching = "export default async (_, context) => { await context.table.set('k', 1); return null; }";
  const reply = await tenant.put('/types/order', { auditor: reaching, sample: 'x' });
  expect(reply.body.detail).toContain('An auditor can only read its message.');
});

it('serves other tenants while a catastrophic pattern runs, and then refuses its body', async ({ server, tenant }) => {
  const other = await createTenant(server);
  await ok(other.put('/types/order', { schema, enforce: true }));
  const calm = await other.deploy(chain({ ...processor('export default (m) => m.json()'), sends: 'order' }));
  await ok(tenant.put('/types/word', { schema: { pattern: '^(a+)+$' }, enforce: true }));
  const stuck = await tenant.deploy(sending('word'));
  const roundTrip = async () => {
    await calm.send('{"id":1}');
    expect(await calm.receive(1)).toEqual(['{"id":1}']);
  };
  await Promise.all([roundTrip(), stuck.send('"aaa"')]);

  let refusal: Awaited<ReturnType<typeof stuck.post>> | undefined;
  void stuck.post('/nodes/intake/messages', `"${'a'.repeat(64)}!"`).then((reply) => {
    refusal = reply;
  });
  let served = 0;
  for (; !refusal; served++) await roundTrip();
  // Held up by the pattern, it would get one through before it began and one after it ended.
  expect(served).toBeGreaterThan(3);
  expectProblem(refusal, 422, 'SCHEMA_TIMED_OUT');
  await stuck.send('"aa"');
  expect(await stuck.receive(2)).toEqual(['"aaa"', '"aa"']);
});
