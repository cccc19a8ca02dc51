import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatNetworkFile } from './format-file.ts';
import { parseNetworkFile } from './parse-file.ts';

it('writes code in blocks, and whatever is short on one line', () => {
  const text = `name: orders
nodes:
  intake: { type: external, sends: json }
  price:
    type: processor
    code: |
      export default (message) =>
        message;
edges:
  - { from: intake, to: price, retry: { attempts: 5 } }
`;
  expect(formatNetworkFile(JSON.parse(JSON.stringify(parseNetworkFile(text).value)))).toBe(text);
});

it('writes any network so that it reads back equal', () => {
  const awkward = [
    ...' \n\t\r\0\u0085\u00a0\u2028\uFEFF\ud800#:-?,[]{}&*!|>%@`"\'\\~aé😀',
    ...[
      '\n',
      '  ',
      '<<',
      '---',
      '...',
      '//',
      'null',
      'true',
      '007',
      '0x1',
      '1e3',
      '__proto__',
      'code',
      'x'.repeat(1100),
    ],
  ];
  const text = fc.oneof(fc.string({ unit: fc.constantFrom(...awkward), maxLength: 6 }), fc.string({ unit: 'binary' }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.oneof(fc.constantFrom(null, true, false), fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true })),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const node = fc.record({ type: text, code: text, config: value }, { requiredKeys: ['type'] });
  const edges = fc.array(fc.record({ from: text, to: text }), { maxLength: 2 });
  const nodes = fc.dictionary(text, node, { maxKeys: 3 });
  const file = fc.record({ description: text, nodes, edges }, { requiredKeys: ['nodes'] });
  const property = fc.property(file, (network) => {
    expect(JSON.stringify(parseNetworkFile(formatNetworkFile(network)).value)).toBe(JSON.stringify(network));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
