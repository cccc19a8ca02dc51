export const NETWORK = '/v1/tenants/chaos/networks/main';
export const INTAKES = ['east', 'west'];

export interface Shape {
  /** Goes into every function, so that changing it changes their code. */
  revision: number;
  lanes: number;
}

const FUNCTIONS = {
  split: `const whole = message.json();
    return Array.from({ length: whole.parts }, (_, part) => ({ ...whole, part, revision }));`,
  left: `if (message.attributes.counted) await table.increment('left');
    return message;`,
  right: `if (!message.attributes.counted) return message;
    const ticket = ((await table.get('right')) ?? 0) + 1;
    await table.set('right', ticket);
    return { ...message.json(), ticket, revision };`,
  read: `return { left: (await table.get('left')) ?? 0, right: (await table.get('right')) ?? 0 };`,
};

const EDGES = [
  ...INTAKES.map((intake) => [intake, 'split']),
  ['split', 'route'],
  ['route', 'left'],
  ['route', 'right'],
  ['left', 'out'],
  ['right', 'out'],
  // The way to read the counters at the end.
  ['ask', 'read'],
  ['read', 'counters'],
];

export function networkFile({ revision, lanes }: Shape) {
  const externals = [...INTAKES, 'out', 'ask', 'counters'].map((name) => [name, { type: 'external' }]);
  const processors = Object.entries(FUNCTIONS).map(([name, body]) => {
    const code = `const revision = ${revision};\nexport default async function (message, { table }) { ${body} }`;
    return [name, { type: 'processor', code }];
  });
  const route = {
    type: 'router',
    bits: ['left', 'right'].map((branch) => ({ path: 'branches', contains: branch })),
    routes: { '0b01': ['left'], '0b10': ['right'] },
  };
  return {
    nodes: { ...Object.fromEntries([...externals, ...processors]), route },
    // Pausing a server can time a function out. With attempts for ever, no fault excuses a missing message.
    edges: EDGES.map(([from, to]) => ({ from, to, lanes, maxDepth: 5000, retry: { attempts: 0, delay: '100ms' } })),
  };
}
