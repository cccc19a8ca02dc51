import { afterAll, expect, it } from 'vitest';
import { unsent } from '../library/inspectors.ts';
import { loadSchema } from '../model/schema-check.ts';
import type { JsonSchema } from '../model/wire-library.ts';
import { createSandbox } from './sandbox.ts';

const sandbox = createSandbox({ threads: 1 });
afterAll(() => sandbox.close());

const noTools = (): never => {
  throw new Error('An inline body needs no tools.');
};

/** For each body, `fits`, or the violation; an error ends the list. */
async function verdicts(schema: JsonSchema, ...bodies: string[]): Promise<string[]> {
  const checker = loadSchema(sandbox, 'acme', schema);
  const found: string[] = [];
  do {
    const messages = bodies.slice(found.length).map((body) => unsent('order', '', { body }));
    const { results, error } = await checker.violations({ messages, toolsFor: noTools });
    found.push(...results.map((violation) => (violation ? `${violation.path} ${violation.detail}` : 'fits')));
    if (error) return [...found, error.message];
  } while (found.length < bodies.length);
  checker.close();
  return found;
}

it('names the first place where a body does not fit', async () => {
  const schema: JsonSchema = {
    type: 'object',
    additionalProperties: false,
    properties: {
      items: { type: 'array', items: { $ref: '#/$defs/item' } },
      'a/b': { enum: ['x', { valueOf: 1 }] },
      price: { multipleOf: 0.01 },
      mark: { maxLength: 1 },
      at: { format: 'date-time' },
      either: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      child: { $ref: '#' },
    },
    $defs: { item: { required: ['toString'], properties: { qty: { minimum: 1 } } } },
  };
  const cases = {
    '\ufeff{}': 'fits',
    '{"items":': 'body must be JSON',
    '[]': 'body must be object',
    '{"items":[{"toString":1},{"toString":1,"qty":0}]}': 'body.items[1].qty must be >= 1',
    '{"items":[{}]}': 'body.items[0].toString is required',
    '{"__proto__":1}': 'body.__proto__ is not allowed',
    '{"a/b":{"valueOf":1}}': 'fits',
    '{"a/b":"y"}': 'body["a/b"] must be one of ["x",{"valueOf":1}]',
    '{"price":19.99,"child":{"price":1234567890.12}}': 'fits',
    '{"price":19.995}': 'body.price must be a multiple of 0.01',
    '{"mark":"😀","at":"2024-02-29T10:00:00Z"}': 'fits',
    '{"child":{"at":"2023-02-29T10:00:00Z"}}': 'body.child.at must match format "date-time"',
    '{"either":1}': 'body.either must match a schema in anyOf',
  };
  expect(await verdicts(schema, ...Object.keys(cases))).toEqual(Object.values(cases));
});

it('reads a schema by the draft that it names', async () => {
  const tuple = { items: [{ type: 'string' }] };
  const draft7 = { $schema: 'http://json-schema.org/draft-07/schema#', ...tuple };
  expect(await verdicts(draft7, '["a",1]', '[1]')).toEqual(['fits', 'body[0] must be string']);
  expect(await verdicts(tuple)).toEqual([expect.stringContaining('#/items must be object,boolean')]);
  const closed = { allOf: [{ properties: { a: true } }], unevaluatedProperties: false };
  expect(await verdicts(closed, '{"a":1}', '{"b":1}')).toEqual(['fits', 'body.b is not allowed']);
});

it.each<[JsonSchema, string]>([
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, 'must name draft'],
  [{ type: 'strnig' }, '#/type must be equal to one of'],
  [{ pattern: '(' }, 'Invalid regular expression'],
  [{ $ref: 'other.json' }, "can't resolve reference other.json"],
  [{ $async: true }, '$async'],
])('refuses the schema %j', async (schema, reason) => {
  expect(await verdicts(schema)).toEqual([expect.stringContaining(reason)]);
});

it('keeps text in a schema as text', async () => {
  const text = '*/"\'`$\u007b1}\\\n\u2028);throw 1;//';
  const schema = { $comment: text, required: [text], properties: { [text]: { const: text } } };
  expect(await verdicts(schema, JSON.stringify({ [text]: text }))).toEqual(['fits']);
});

it.each([115, 1000])('takes a schema with %i properties', async (count) => {
  const properties = Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, { type: 'string' }]));
  const found = await verdicts({ properties }, '{"p9":""}', '{"p110":1,"p111":1}');
  expect(found).toEqual(['fits', 'body.p110 must be string']);
});

it('reports a schema that leads back to itself', async () => {
  expect(await verdicts({ allOf: [{ $ref: '#' }] }, '1')).toEqual([expect.stringContaining('could not be checked')]);
});
