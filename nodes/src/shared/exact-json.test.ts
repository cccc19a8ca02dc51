import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseExact, writeExact } from './exact-json.ts';
import { keysOf, readPath, removePath, setPath } from './paths.ts';

it('writes every number as it was read, wherever it stands', () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.0{0,8}\d{1,18})?([eE][+-]?\d{1,3})?$/);
  fc.assert(
    fc.property(number, fc.string(), (digits, text) => {
      const label = JSON.stringify(text);
      for (const json of [digits, `[${label},${digits}]`, `{"__proto__":${digits},"a":${label}}`]) {
        expect(writeExact(parseExact(json))).toBe(json);
      }
    }),
    { seed: 6, numRuns: 2000 },
  );
});

it('refuses what is not JSON, or is too deep to write', () => {
  expect(() => parseExact('{')).toThrow('not JSON');
  expect(() => writeExact(parseExact(`${'['.repeat(50_000)}1.0${']'.repeat(50_000)}`))).toThrow('1000 levels');
});

it("follows and changes only a body's own fields", () => {
  const body = parseExact('{"list":[1,2],"n":1.0}');
  for (const path of ['constructor', 'list.length', 'n.digits']) expect(readPath(body, keysOf(path))).toBeUndefined();
  for (const path of ['__proto__.a', 'constructor.prototype.a', 'list[2]']) setPath(body, keysOf(path), 3);
  removePath(body, keysOf('list[0]'));
  expect(writeExact(body)).toBe('{"list":[2,3],"n":1.0,"__proto__":{"a":3},"constructor":{"prototype":{"a":3}}}');
  expect({}.a).toBeUndefined();
  expect(() => setPath(body, keysOf('list[9]'), 3)).toThrow('list is a list of 2');
});
