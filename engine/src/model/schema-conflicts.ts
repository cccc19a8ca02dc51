import { Comparison, type Gap } from './schema-compare.ts';
import { canonical, TooIntricate } from './schema-shapes.ts';
import type { SchemaConflict } from './wire-hub.ts';
import type { JsonSchema } from './wire-library.ts';
import { quoted } from './words.ts';

/** The end of a sentence for each kind of gap that counts. */
type Wording = Partial<Record<Gap['kind'], (gap: Gap) => string>>;

const MOST_CONFLICTS = 100;

const MISMATCH: Wording = {
  missing: () => 'is required, but is not sent',
  required: () => 'is required, but may be left out',
  type: ({ sent, wanted }) => `is ${sent}, but must be ${wanted}`,
  nullable: () => 'may be null, but must not be',
  enum: ({ sent }) => `may be ${sent}, which is not allowed`,
  constraint: ({ wanted }) => `may break ${wanted}`,
  unexpected: () => 'may be sent, but is not allowed',
};

/** Data written for the old schema would be refused. */
const FOR_WRITERS: Wording = {
  missing: () => 'is new and required',
  required: () => 'became required',
  type: ({ sent, wanted }) => `was ${sent}, and is now ${wanted}`,
  nullable: () => 'may no longer be null',
  enum: ({ sent }) => `may no longer be ${sent}`,
  constraint: ({ wanted }) => `must now meet ${wanted}`,
  unexpected: () => 'is no longer allowed',
};

/** A reader of the old schema would not find what it counts on. */
const FOR_READERS: Wording = {
  missing: () => 'was removed',
  absent: () => 'was removed',
  required: () => 'is no longer required',
  type: ({ sent, wanted }) => `was ${wanted}, and is now ${sent}`,
  nullable: () => 'may now be null',
};

function conflicts(sent: JsonSchema, wanted: JsonSchema, wording: Wording): SchemaConflict[] {
  if (canonical(sent) === canonical(wanted)) return [];
  try {
    return new Comparison(sent, wanted).gaps().flatMap((gap) => {
      const { path, kind } = gap;
      const words = wording[kind]?.(gap);
      const subject = path ? `The field ${quoted(path)}` : 'The value';
      return words ? [{ path, kind: kind === 'absent' ? 'missing' : kind, detail: `${subject} ${words}.` }] : [];
    });
  } catch (error) {
    if (!(error instanceof TooIntricate)) throw error;
    return [{ path: '', kind: 'constraint', detail: 'The schemas differ, and are too intricate to compare.' }];
  }
}

const distinct = (all: readonly SchemaConflict[]): SchemaConflict[] =>
  [...new Map(all.map((conflict) => [conflict.detail, conflict])).values()].slice(0, MOST_CONFLICTS);

/** How a value that fits `sent` may fail `wanted`. A field that `sent` does not declare is taken not to be sent. */
export const schemaConflicts = (sent: JsonSchema, wanted: JsonSchema): SchemaConflict[] =>
  distinct(conflicts(sent, wanted, MISMATCH));

/** What would break those who write or read by `before`. A first schema breaks nothing. */
export const breakingChanges = (before: JsonSchema | undefined, after: JsonSchema = {}): SchemaConflict[] =>
  before ? distinct([...conflicts(after, before, FOR_READERS), ...conflicts(before, after, FOR_WRITERS)]) : [];
