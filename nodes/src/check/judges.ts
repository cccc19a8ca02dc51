import { hash } from 'node:crypto';
import {
  type Batch,
  type BatchResult,
  loadSchema,
  type Message,
  type MessageTools,
  MillraceError,
  type NodeContext,
  SCHEMA_TIMEOUT_MS,
} from '@millrace/engine/model';
import { compareNumbers, isNumeric, toNumeric } from '../expression/decimal.ts';
import { compilePattern } from '../expression/pattern.ts';
import { Run, Unevaluable } from '../expression/run.ts';
import { type ExactJson, textOf, writeExact } from '../shared/exact-json.ts';
import { keysOf, readPath } from '../shared/paths.ts';
import { nameOf, type Rule } from './fields.ts';

export type RuleContext = Pick<NodeContext, 'sandbox' | 'tenant' | 'network' | 'node' | 'userConfig'>;

/** Takes short keys, and says of each whether this is the first time that it is seen. */
export type FirstSeen = (keys: readonly string[]) => boolean[] | Promise<boolean[]>;

/** Some of the rows of one message. */
export interface Rows {
  readonly values: readonly ExactJson[];
  readonly message: Message;
  readonly tools: MessageTools;
  readonly firstSeen: FirstSeen;
  /** To be awaited between rows, so that a long message holds up nothing else. */
  pause(): Promise<void> | undefined;
}

/** A rule that is about single rows, ready to run. */
export interface Judge {
  /** Whether each row passes. */
  passes(rows: Rows): Promise<boolean[]>;
  close?(): void;
}

type RuleOf<Kind> = Extract<Rule, { rule: Kind }>;

/** A field that is missing or null gives `ifAbsent`. */
function byField(path: string, ifAbsent: boolean, test: (value: ExactJson, run: Run) => boolean): Judge {
  const keys = keysOf(path);
  return {
    async passes({ values, message, pause }) {
      const verdicts: boolean[] = [];
      for (const row of values) {
        const value = readPath(row, keys) ?? null;
        verdicts.push(value === null ? ifAbsent : test(value, new Run(message, row, {})));
        const paused = pause();
        if (paused) await paused;
      }
      return verdicts;
    },
  };
}

/** Text that spells a number counts as one, since a CSV file has nothing else. */
const range = ({ path, min, max }: RuleOf<'range'>): Judge =>
  byField(path, true, (value, run) => {
    try {
      const number = typeof value === 'string' ? toNumeric(value) : value;
      if (!isNumeric(number)) return false;
      const isBelow = min !== undefined && compareNumbers(number, min, run) < 0;
      return !isBelow && (max === undefined || compareNumbers(number, max, run) <= 0);
    } catch (error) {
      if (error instanceof Unevaluable) return false;
      throw error;
    }
  });

function pattern({ path, pattern: source }: RuleOf<'pattern'>): Judge {
  const matches = compilePattern(source);
  return byField(path, true, (value, run) => matches(textOf(value), run));
}

function unique(rule: RuleOf<'unique'>): Judge {
  const keys = keysOf(rule.path);
  const keyOf = (value: ExactJson): string => hash('sha256', `${nameOf(rule)}\0${textOf(value)}`, 'base64');
  return {
    async passes({ values, firstSeen }) {
      const fields = values.map((row) => readPath(row, keys) ?? null);
      const firsts = await firstSeen(fields.filter((value) => value !== null).map(keyOf));
      let next = 0;
      return fields.map((value) => value === null || firsts[next++] === true);
    },
  };
}

function onlyReads(): never {
  throw new MillraceError('RULE_ONLY_READS', 'A rule may read the table, but not change it or make a request.', {
    fix: 'Do that in a Processor before the check.',
  });
}

/** Gives each row to the sandbox as a message of its own. */
async function inSandbox<Result>(
  { values, message, tools }: Rows,
  call: (batch: Batch) => Promise<BatchResult<Result>>,
): Promise<Result[]> {
  const table = { get: (key: string) => tools.table.get(key), set: onlyReads, increment: onlyReads, delete: onlyReads };
  const reading: MessageTools = { ...tools, table, fetch: onlyReads };
  const messages = values.map((row) => ({ ...message, type: 'json', body: writeExact(row) }));
  const results: Result[] = [];
  while (results.length < messages.length) {
    const outcome = await call({ messages: messages.slice(results.length), toolsFor: () => reading });
    if (outcome.error) throw outcome.error;
    results.push(...outcome.results);
  }
  return results;
}

function schema(rule: RuleOf<'schema'>, { sandbox, tenant }: RuleContext): Judge {
  const checker = loadSchema(sandbox, tenant, rule.schema as Parameters<typeof loadSchema>[2]);
  return {
    passes: async (rows) => (await inSandbox(rows, (batch) => checker.violations(batch))).map((found) => !found),
    close: () => checker.close(),
  };
}

function custom({ code }: RuleOf<'custom'>, { sandbox, tenant, network, node, userConfig }: RuleContext): Judge {
  const loaded = sandbox.load({ tenant, network, node, userConfig, code, timeoutMs: SCHEMA_TIMEOUT_MS });
  return {
    passes: async (rows) =>
      (await inSandbox(rows, (batch) => loaded.outputs(batch))).map(
        ([output]) => output?.body === 'true' && output.type === 'json' && !output.part,
      ),
    close: () => loaded.close(),
  };
}

/** Undefined for a rule that is about all of the rows together. */
export function judgeOf(rule: Rule, context: RuleContext): Judge | undefined {
  switch (rule.rule) {
    case 'not-null':
      return byField(rule.path, false, () => true);
    case 'unique':
      return unique(rule);
    case 'range':
      return range(rule);
    case 'pattern':
      return pattern(rule);
    case 'schema':
      return schema(rule, context);
    case 'custom':
      return custom(rule, context);
    case 'row-count':
      return undefined;
  }
}
