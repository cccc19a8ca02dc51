import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { breakingChanges, schemaConflicts } from './schema-conflicts.ts';

const object = (properties, required = []) => ({ type: 'object', properties, required });
const [string, number, integer] = ['string', 'number', 'integer'].map((type) => ({ type }));
const details = (conflicts) => conflicts.map(({ detail }) => detail);

it('names a missing field, another type and a null, at any depth', () => {
  const sent = object({ id: string, note: { type: ['string', 'null'] }, items: { items: object({ qty: string }) } });
  const wanted = object({ id: string, note: string, items: { items: object({ qty: integer }) } }, ['id', 'total']);
  expect(schemaConflicts(sent, wanted).map(({ path, kind }) => `${kind} ${path}`)).toEqual([
    'required id',
    'nullable note',
    'type items[].qty',
    'missing total',
  ]);
  expect(schemaConflicts(object({ qty: integer, more: string }, ['qty']), object({ qty: number }, ['qty']))).toEqual(
    [],
  );
});

it.for([
  [object({ a: string }), object({ a: string, b: number }), []],
  [{ enum: ['a'], description: 'x' }, { enum: ['b', 'a'] }, []],
  [{ ...string, maxLength: 5 }, { ...string, maxLength: 9 }, []],
  [{ type: ['string', 'null'] }, { anyOf: [{ type: 'null' }, string] }, []],
  [object({ a: string }), { allOf: [{ $ref: '#/$defs/x' }], $defs: { x: object({ a: string }) } }, []],
  [undefined, string, []],
  [object({ a: string }), object({}), ['The field "a" was removed.']],
  [object({ a: string }), object({ a: number }), ['The field "a" was string, and is now number.']],
  [object({}), object({ constructor: string }, ['constructor']), ['The field "constructor" is new and required.']],
  [object({ a: string }, ['a']), object({ a: string }), ['The field "a" is no longer required.']],
  [object({ a: string }), object({ a: { type: ['string', 'null'] } }), ['The field "a" may now be null.']],
  [{ enum: ['a', 'b'] }, { enum: ['a'] }, ['The value may no longer be "b".']],
  [{ ...number, minimum: 0 }, { ...number, exclusiveMinimum: 0 }, ['The value must now meet exclusiveMinimum 0.']],
  [object({}), { ...object({}), additionalProperties: false }, ['The field "*" is no longer allowed.']],
  [string, undefined, ['The value was string, and is now of any type.']],
])('finds what breaks from %j to %j', ([before, after, expected]) => {
  expect(details(breakingChanges(before, after))).toEqual(expected);
});

it('ends on a schema that refers to itself, and on one that multiplies', () => {
  const tree = (leaf) => object({ leaf, children: { type: 'array', items: { $ref: '#' } } });
  expect(details(breakingChanges(tree(string), tree(number)))[0]).toBe(
    'The field "leaf" was string, and is now number.',
  );
  const wide = { allOf: Array.from({ length: 40 }, () => ({ anyOf: [{ minLength: 1 }, { maxLength: 9 }] })) };
  for (const schema of [wide, { $ref: '#' }])
    expect(details(breakingChanges(schema, string))).toEqual(['The schemas differ, and are too intricate to compare.']);
});

it('finds a conflict whenever Ajv passes a value by one schema and fails it by the other', () => {
  const small = fc.integer({ min: 0, max: 2 });
  const scalar = fc.constantFrom(null, true, 0, 1, 1.5, 2, '', 'a', 'abc');
  const values = [null, true, false, 0, 1, 1.5, 2, 3, '', 'a', 'abc'].flatMap((value) => [
    value,
    [value],
    { a: value },
  ]);
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.record(
        {
          type: fc.subarray(['null', 'boolean', 'integer', 'number', 'string'], { minLength: 1 }),
          minimum: small,
          exclusiveMaximum: small,
          maxLength: small,
        },
        { requiredKeys: [] },
      ),
      fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1 }) }),
      fc.record({ type: fc.constant('array'), items: tie('schema') }),
      fc.tuple(tie('schema'), fc.subarray(['a'])).map(([a, required]) => object({ a }, required)),
      fc.record({ anyOf: fc.tuple(tie('schema'), tie('schema')) }),
    ),
  }));
  const ajv = new Ajv2020({ strict: false });
  // A field that the sender does not declare is taken not to be sent.
  const tried = (sent) => [{}, ...values.filter((value) => value?.a === undefined || sent.properties)];
  const schemas = fc.sample(schema, { seed: 7, numRuns: 70 }).map((each) => ({ each, fits: ajv.compile(each) }));
  for (const sent of schemas)
    for (const wanted of schemas)
      if (tried(sent.each).some((value) => sent.fits(value) && !wanted.fits(value)))
        expect(schemaConflicts(sent.each, wanted.each), JSON.stringify([sent.each, wanted.each])).not.toEqual([]);
});
