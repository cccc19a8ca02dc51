import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { validation } from '../../../test/support/network-files.ts';
import { FILE_LIMITS, formatNetworkFile, resolveNetwork, validateNetwork } from './index.ts';

const { context, load, faultsOf } = validation();
const external = { type: 'external' };
const validate = (file) => validateNetwork(file, context);
const pathsOf = (problems) => problems.map(({ path }) => path);

const FAULTY = `name: my orders
nodes:
  intake: { type: extrnal }
  price:
    type: processor
    timout: 5s
    code: |
      export default function (message) {
        return message +* 2;
      }
  clock: { type: timer, every: 15 }
  ship:
    type: external
    receives: jsno
edges:
  - { from: intake, to: prcie }
  - from: price
    to: ship
    retry: { atempts: 5, delay: soon }
    onExhausted: hlat
  - { from: price }
maxhops: 3
`;

describe('validation', () => {
  it('reports every fault at once, by path and line, with a fix', async () => {
    expect((await faultsOf(FAULTY)).map(({ line, path, fix }) => [line, path, fix])).toEqual([
      [1, 'name', expect.stringContaining('letters, digits')],
      [3, 'nodes.intake.type', 'Did you mean "external"?'],
      [6, 'nodes.price.timout', 'Did you mean "timeout"?'],
      [9, 'nodes.price.code', expect.any(String)],
      [11, 'nodes.clock.every', expect.stringContaining('15m')],
      [14, 'nodes.ship.receives', 'Did you mean "json"?'],
      [16, 'edges[0].to', 'Did you mean "price"?'],
      [19, 'edges[1].retry.delay', expect.stringContaining('250ms')],
      [19, 'edges[1].retry.atempts', 'Did you mean "attempts"?'],
      [20, 'edges[1].onExhausted', 'Did you mean "halt"?'],
      [21, 'edges[2].to', 'Add it, as text.'],
      [22, 'maxhops', 'Did you mean "maxHops"?'],
    ]);
    await expect(load(FAULTY)).rejects.toMatchObject({
      code: 'INVALID_NETWORK',
      message: 'The network has 12 faults, the first at name, line 1: "my orders" is not a valid name.',
    });
  });

  it('gives the same lines for a file saved on Windows', async () => {
    expect(await faultsOf(`\uFEFF${FAULTY.replaceAll('\n', '\r\n')}`)).toEqual(await faultsOf(FAULTY));
  });

  it('gives lines in JSON, and under a name with a dot', async () => {
    const text = JSON.stringify({ nodes: { a: external, 'a.b': { ...external, descripton: '' } } }, null, 2);
    expect(await faultsOf(text)).toMatchObject([
      { path: 'nodes["a.b"].descripton', line: 8, fix: 'Did you mean "description"?' },
    ]);
  });

  const examples = new URL('../../../examples/', import.meta.url);
  it.each(['orders.yaml', 'demo.yaml'])('accepts examples/%s', async (name) => {
    expect(await faultsOf(readFileSync(new URL(name, examples), 'utf8'))).toEqual([]);
  });

  it.each(['network-file.md', 'timer.md', 'testing.md'])('accepts the network shown in docs/%s', async (name) => {
    const page = readFileSync(new URL(`../docs/${name}`, examples), 'utf8');
    expect(await faultsOf(/```yaml\n(.*?)```/s.exec(page)[1])).toEqual([]);
  });

  it.each([
    ['', '', 'The network is empty.'],
    ['- a', '', 'This is not a network.'],
    ['name: a', 'nodes', '"nodes" is missing.'],
    ['nodes: [a]', 'nodes', '"nodes" must be a map of fields, but it is a list.'],
    ['nodes: { a: }', 'nodes.a', '"a" must be a map of fields, but it is empty.'],
    ['nodes: { a: {} }', 'nodes.a.type', '"type" is missing.'],
    ['nodes: {}\nmaxHops: 0', 'maxHops', '"maxHops" must be at least 1, but it is 0.'],
    ['nodes: { a: { type: external, config: { n: .inf } } }', 'nodes.a.config.n', 'Infinity cannot be stored.'],
    [
      'nodes: { a: { type: external }, b: { type: external, id: a } }',
      'nodes.b.id',
      '"a" and "b" both have the id "a".',
    ],
  ])('names the one fault in %j', async (text, path, detail) => {
    expect(await faultsOf(text)).toMatchObject([{ path, detail }]);
  });

  it('keeps unquoted route keys apart that a double would merge', async () => {
    const keys = ['18446744073709551616', '0x10000000000000001', `0b1${'0'.repeat(62)}10`];
    const file = await load(`
      nodes:
        a: { type: router, code: "export default () => 1", routes: { ${keys.map((key) => `${key}: [b]`).join(', ')} } }
        b: { type: external }
      edges: [{ from: a, to: b }]`);
    expect(Object.keys(file.nodes.a.routes)).toEqual(keys);
  });
});

describe('an edge', () => {
  const join = (from, to, edge = {}) => validate({ nodes: { from, to }, edges: [{ from: 'from', to: 'to', ...edge }] });
  const clock = { type: 'timer', every: '1s' };

  it('needs its ends to agree only where both name a type', async () => {
    const [json, csv] = [
      { ...external, sends: 'json' },
      { ...external, receives: 'csv' },
    ];
    expect(await join(json, csv)).toMatchObject([
      { path: 'edges[0]', detail: '"from" sends json, but "to" receives csv.' },
    ]);
    expect(await join(clock, csv)).toMatchObject([{ detail: '"from" sends timer, but "to" receives csv.' }]);
    expect([await join(json, external), await join(external, csv)]).toEqual([[], []]);
  });

  it('cannot lead into a timer', async () => {
    expect(await join(external, clock)).toMatchObject([
      { path: 'edges[0]', detail: expect.stringMatching(/schedule/) },
    ]);
  });

  it.each([
    [{ lanes: 257 }, 'lanes'],
    [{ maxDepth: 1.5 }, 'maxDepth'],
    [{ retry: { attempts: -1 } }, 'retry.attempts'],
    [{ retry: { jitter: 2 } }, 'retry.jitter'],
    [{ retry: { delay: '1m', maxDelay: '1s' } }, 'retry.maxDelay'],
  ])('refuses %j', async (edge, field) => {
    expect(pathsOf(await join(external, external, edge))).toEqual([`edges[0].${field}`]);
  });
});

describe("names of Object's own members", () => {
  it('work as node names and config keys', async () => {
    const file = await load(`
      nodes:
        constructor: { type: external, config: { __proto__: { polluted: true } } }
        toString: { type: external }
      edges: [{ from: constructor, to: toString }]`);
    const { nodes } = resolveNetwork(file, context.nodeTypes);
    expect(nodes.map(({ id }) => id)).toEqual(['constructor', 'toString']);
    expect(JSON.stringify(nodes[0].userConfig)).toBe('{"__proto__":{"polluted":true}}');
    expect({}.polluted).toBeUndefined();
  });

  it('are faults like any other where they do not belong', async () => {
    const faults = await faultsOf(`
      __proto__: { name: a }
      nodes:
        __proto__: { type: external }
        a: { type: constructor }
        b: { type: external, __proto__: {}, constructor: 1 }
      edges: [{ from: valueOf, to: b, __proto__: {} }]`);
    expect(pathsOf(faults).sort()).toEqual([
      '__proto__',
      'edges[0].__proto__',
      'edges[0].from',
      'nodes.__proto__',
      'nodes.a.type',
      'nodes.b.__proto__',
      'nodes.b.constructor',
    ]);
  });
});

describe('limits', () => {
  const nodesOf = (length, node) => Object.fromEntries(Array.from({ length }, (_, index) => [`n${index}`, node]));
  const edgesOf = (length) =>
    Array.from({ length }, (_, n) => ({ from: `n${n % 100}`, to: `n${Math.floor(n / 100)}` }));

  it('admit the largest network, and not one node or edge more', async () => {
    const [nodes, edges] = [nodesOf(FILE_LIMITS.nodes, external), edgesOf(FILE_LIMITS.edges)];
    expect(await faultsOf(JSON.stringify({ nodes, edges }, null, 2))).toEqual([]);
    expect(pathsOf(await validate({ nodes: { ...nodes, more: external } }))).toEqual(['nodes']);
    expect(pathsOf(await validate({ nodes, edges: edgesOf(FILE_LIMITS.edges + 1) }))).toEqual(['edges']);
  });

  it('count a long text each time that an alias repeats it', async () => {
    const text = `description: &long ${'x'.repeat(1e6)}\nnodes: [${Array(1000).fill('*long')}]`;
    expect(await faultsOf(text)).toMatchObject([{ detail: 'The network is larger than 4 MiB.' }]);
  });

  it('cut a long report short, and say so', async () => {
    const problems = await validate({ nodes: nodesOf(1000, { type: 'unknown' }) });
    expect(problems).toHaveLength(FILE_LIMITS.problems + 1);
    expect(problems.at(-1).detail).toBe('There are more faults than these.');
  });
});

describe('for any graph', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd', '7', 'constructor');
  const type = fc.constantFrom('json', 'csv', 'timer');
  const node = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.record({ type: fc.constant('external'), sends: type, receives: type }, { requiredKeys: ['type'] }),
    },
    fc.constant({ type: 'timer', every: '1s' }),
  );
  const graph = fc.record({ nodes: fc.dictionary(name, node), edges: fc.array(fc.record({ from: name, to: name })) });

  it('exactly the faulty edges are reported, and the graph is valid without them', async () => {
    const property = fc.asyncProperty(graph, async ({ nodes, edges }) => {
      const known = new Map(Object.entries(nodes));
      const isFaulty = ({ from, to }, index) => {
        const [source, target] = [known.get(from), known.get(to)];
        if (!source || !target || target.type === 'timer') return true;
        if (edges.slice(0, index).some((edge) => edge.from === from && edge.to === to)) return true;
        const sends = source.type === 'timer' ? 'timer' : source.sends;
        return Boolean(sends && target.receives && sends !== target.receives);
      };
      const reported = pathsOf(await faultsOf(formatNetworkFile({ nodes, edges }))).map((path) => path.split('.')[0]);
      expect([...new Set(reported)]).toEqual(edges.flatMap((edge, n) => (isFaulty(edge, n) ? `edges[${n}]` : [])));
      expect(await validate({ nodes, edges: edges.filter((edge, n) => !isFaulty(edge, n)) })).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('a stray value anywhere gives faults with a cause and a fix, or else a network that resolves', async () => {
    const valid = {
      name: 'a',
      maxHops: 5,
      nodes: {
        a: { type: 'timer', cron: '0 9 * * *', timezone: 'UTC', missed: 'all', position: { x: 0, y: 0 } },
        b: { type: 'external', id: 'c', receives: 'timer', config: {}, breaker: { failures: 1, openFor: '1s' } },
      },
      edges: [{ from: 'a', to: 'b', lanes: 2, retry: { attempts: 1, delay: '1s', maxDelay: '2s', jitter: true } }],
    };
    const placesIn = (value) =>
      typeof value === 'object' ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]) : [];
    const property = fc.asyncProperty(fc.nat(placesIn(valid).length - 1), fc.jsonValue(), async (place, stray) => {
      const file = structuredClone(valid);
      const [parent, key] = placesIn(file)[place];
      parent[key] = stray;
      const problems = await validate(file);
      for (const { detail, fix } of problems) expect([detail, fix]).toEqual(Array(2).fill(expect.stringMatching(/\w/)));
      if (problems.length === 0) expect(resolveNetwork(file, context.nodeTypes).edges).toHaveLength(file.edges.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
