import { describe, expect, it } from 'vitest';
import { FILE_LIMITS } from './file-limits.ts';
import { parseNetworkFile } from './parse-file.ts';

const read = (text) => parseNetworkFile(text).value;
function refusalOf(text) {
  try {
    read(text);
  } catch (error) {
    return { code: error.code, kind: error.kind, ...error.errors[0] };
  }
}

describe('reading a file', () => {
  const yaml = 'nodes:\n  a:\n    type: processor\n    code: |\n      one\n      two\n';
  const network = { nodes: { a: { type: 'processor', code: 'one\ntwo\n' } } };

  it.each([
    ['YAML', yaml],
    ['a BOM and CRLF', `\uFEFF${yaml.replaceAll('\n', '\r\n')}`],
    ['CR alone', yaml.replaceAll('\n', '\r')],
    ['document markers', `# note\n---\n${yaml}---\n`],
    ['JSON', JSON.stringify(network)],
    ['JSON with tabs and a BOM', `\uFEFF${JSON.stringify(network, null, '\t')}`],
  ])('gives the same network for %s', (_, text) => {
    expect(read(text)).toEqual(network);
  });

  it('keeps the digits of unquoted keys of any width', () => {
    const keys = ['0x01', '0b10', '010', '18446744073709551617', `0x1${'0'.repeat(63)}1`, `0b1${'0'.repeat(200)}1`];
    expect(Object.keys(read(keys.map((key) => `${key}: [a]`).join('\n')))).toEqual(keys);
    expect(Object.keys(read(`{ ${keys.map((key) => `${key}: [a]`).join(', ')} }`))).toEqual(keys);
  });

  it('leaves words, dates and URLs as text', () => {
    const value = read('{ a: no, b: on, c: 2027-01-01, d: 12:30, e: http://example.com/a, f: "a // b" }');
    expect(Object.values(value)).toEqual(['no', 'on', '2027-01-01', '12:30', 'http://example.com/a', 'a // b']);
  });

  it('expands aliases, and lets written fields win over merged ones', () => {
    const { b, c } = read('a: &a { x: 1, y: 2 }\nb: { y: 3, <<: *a }\nc: { <<: [*a, { x: 5, z: 6 }], y: 4 }');
    expect([b, c]).toEqual([
      { x: 1, y: 3 },
      { x: 1, y: 4, z: 6 },
    ]);
  });

  it('keeps __proto__ as an ordinary key', () => {
    const value = read('a: &a { __proto__: { polluted: true } }\nb: { <<: *a }');
    expect(JSON.stringify(value.b)).toBe('{"__proto__":{"polluted":true}}');
    expect([value.a.polluted, value.b.polluted, {}.polluted]).toEqual([undefined, undefined, undefined]);
  });
});

describe('a malformed file', () => {
  it.each([
    ['JSON that is cut short', '{\n"nodes": {\n"a": 1', 3, /brackets/],
    ['JSON with a comma missing', '{\n"name": "a"\n"nodes": {}\n}', 3, /commas/],
    ['JSON with a bracket too many', '{"nodes": {}}\n}', 2, /brackets/],
    ['a comment in JSON', '{\n"rate": 1 // a note\n}', 2, /Remove the comment/],
    ['a comment above JSON', '// a note\n{\n"nodes": {}\n}', 1, /Remove the comment/],
    ['a Markdown fence', '```yaml\nnodes: {}\n```', 1, /```/],
    ['a no-break space after a key', 'name:\u00a0a\nnodes: {}', 1, /plain space/],
    ['a tab as indentation', 'nodes:\n\ta: 1', 2, /spaces/],
    ['an unclosed quote', 'nodes: {}\nname: "a', 2, /quotes/],
    ['an unquoted cron expression', 'a:\n  cron: */5 * * * *', 2, /cron expression, put it in quotes/],
    ['unquoted code with a colon', 'a:\n  code: x ? 1 : 2', 2, /code: \|/],
    ['a key written twice', 'nodes:\n  a: 1\n  b: 2\n  a: 3', 4, /rename/],
    ['an alias with no anchor', 'a: 1\nb: *c', 2, /quotes/],
    ['a tag', 'a: 1\nb: !!js/function x', 2, /Remove the tag/],
    ['two documents', 'a: 1\n---\nb: 2', 2, /one network/],
    ['a number that would lose digits', 'a: 1\nb: 9007199254740993', 2, /quotes/],
    ['a number that JSON would round', 'a: 1152921504606846976', 1, /quotes/],
    ['a number that would lose its zeros', 'a: 1\nzip: 01234', 2, /drop the zero/],
    ['a flood of closing brackets', ']'.repeat(3e6), 1, /brackets/],
    ['a flood of commas', `[${','.repeat(1e5)}]`, 1, /commas/],
    ['a flood of documents', '---\n'.repeat(1e6), 5, /one network/],
  ])('is refused by line, with a fix: %s', (_, text, line, fix) => {
    expect(refusalOf(text)).toMatchObject({ code: 'MALFORMED_NETWORK', line, fix: expect.stringMatching(fix) });
  });
});

describe('a file past a limit', () => {
  const tenfold = (level) => `a${level + 1}: &a${level + 1} [${Array(10).fill(`*a${level}`)}]`;

  it.each([
    ['bytes', `a: ${'é'.repeat(FILE_LIMITS.bytes / 2)}`, /larger than 4 MiB/],
    ['brackets', '['.repeat(1e6), /nested more than 32/],
    ['nested lists', '- '.repeat(1e6), /nested more than 32/],
    ['blank lines', '\n'.repeat(FILE_LIMITS.tokens + 1), /line breaks/],
    ['an alias within itself', 'a: &a [*a]', /nested.*alias/],
    ['aliases of aliases', ['a0: &a0 x', ...Array.from({ length: 20 }, (_, n) => tenfold(n))].join('\n'), /alias/],
  ])('is refused: %s', (_, text, detail) => {
    expect(refusalOf(text)).toMatchObject({ kind: 'too-large', detail: expect.stringMatching(detail) });
  });

  it('starts one level past the depth limit', () => {
    const nested = (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;
    expect(refusalOf(nested(FILE_LIMITS.depth))).toBeUndefined();
    expect(refusalOf(nested(FILE_LIMITS.depth + 1))).toMatchObject({ code: 'NETWORK_TOO_LARGE' });
  });
});
