import type { ASTNode } from '@marcbachmann/cel-js';
import { chooseFrom, quoted } from '@millrace/engine/model';
import { type ExactJson, type ExactObject, isObject, numberOf } from '../shared/exact-json.ts';
import { setField } from '../shared/paths.ts';
import { negate, toNumeric } from './decimal.ts';
import { FUNCTIONS, OPERATORS } from './functions.ts';
import { matching } from './pattern.ts';
import { type Evaluate, type Run, Unevaluable, type Value } from './run.ts';
import { callOf, invalidExpression, type Macro, macroOf, sourceOf, weightOf } from './syntax.ts';
import { asBoolean, asList, asNumber, asText, fieldsOf, member, present } from './values.ts';

/** The names that macros have bound, outermost first. */
type Names = readonly string[];
type Selection = ASTNode & { op: '.' | '.?' | '[]' | '[?]' };

const FAILURE_STEPS = 500;
const FIELD_STEPS = 4;

const VARIABLES = new Map<string, Evaluate>([
  ['body', (run) => run.body],
  ['attributes', (run) => run.message.attributes as ExactObject],
  ['config', (run) => run.config as ExactObject],
  ...(['id', 'trackingId', 'group', 'source'] as const).map((name) => [name, (run: Run) => run.message[name]] as const),
]);

function literal(node: ASTNode & { op: 'value' }): ExactJson {
  const { args: value } = node;
  if (typeof value === 'bigint') return numberOf(String(value));
  if (typeof value === 'number') {
    const digits = sourceOf(node);
    return /^(0|[1-9]\d*)\.\d+$/.test(digits) ? numberOf(digits) : toNumeric(digits);
  }
  if (typeof value !== 'object' || value === null) return value;
  throw invalidExpression('JSON has no bytes or unsigned numbers.', 'Write plain text, or a plain number.');
}

function variable(name: string, names: Names): Evaluate {
  const slot = names.lastIndexOf(name);
  const found = slot < 0 ? VARIABLES.get(name) : (run: Run): Value => run.bound[slot];
  if (found) return found;
  const fix = `For a field, write body.${name}. For text, put quotes inside the setting's own: "'${name}'".`;
  throw invalidExpression(`An expression knows nothing called ${quoted(name)}.`, fix);
}

const isSelection = (node: ASTNode): node is Selection => ['.', '.?', '[]', '[?]'].includes(node.op);

/** After one `?`, the rest of a chain of selections is optional too. */
const isOptional = (node: ASTNode): boolean => isSelection(node) && (node.op.includes('?') || isOptional(node.args[0]));

function selection(node: Selection, names: Names, optional = isOptional(node)): Evaluate {
  const [from, step] = node.args;
  const parent = optional && isSelection(from) ? selection(from, names, true) : compile(from, names);
  const key = typeof step === 'string' ? (): string => step : compile(step, names);
  return (run) => {
    const name = key(run);
    if (typeof name === 'string') run.spendOnText(name.length);
    const value = member(parent(run), name);
    if (value !== undefined || optional) return value;
    throw new Unevaluable(
      `${sourceOf(node)} is missing`,
      'Test for it with has(body.name), or write body.?name.orValue(0).',
    );
  };
}

/** As in CEL, a side that decides the answer outweighs a failure of the other. */
function logical(left: Evaluate, right: Evaluate, decisive: boolean): Evaluate {
  return (run) => {
    try {
      if (asBoolean(left(run)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof Unevaluable)) throw error;
      run.spend(FAILURE_STEPS);
      if (right(run) === decisive) return decisive;
      throw error;
    }
    return asBoolean(right(run));
  };
}

function macro({ name, variable: bound, ...parts }: Macro, names: Names): Evaluate {
  const over = compile(parts.over, names);
  const slot = names.length;
  const inside = (node?: ASTNode): ((run: Run, item: Value) => Value) | undefined => {
    if (!node) return undefined;
    const [evaluate, weight] = [compile(node, [...names, bound]), weightOf(node)];
    return (run, item) => {
      run.spend(weight);
      run.bound[slot] = item;
      return evaluate(run);
    };
  };
  const [test, result] = [inside(parts.test), inside(parts.result)];
  if (name === 'bind') return (run) => result?.(run, over(run));
  return (run) => {
    const whole = over(run);
    const items: ExactJson[] = isObject(whole) ? fieldsOf(whole, run) : asList(whole);
    const passes = (item: Value): boolean => asBoolean(test?.(run, item));
    if (name === 'all') return items.every(passes);
    if (name === 'exists') return items.some(passes);
    const kept = test ? items.filter(passes) : items;
    if (name === 'exists_one') return kept.length === 1;
    return result ? kept.map((item) => present(result(run, item))) : kept;
  };
}

function call({ name, operands }: ReturnType<typeof callOf>, names: Names): Evaluate {
  const [subject, pattern] = operands;
  if (name === 'has' && subject && isSelection(subject)) {
    const field = selection(subject, names, true);
    return (run) => field(run) !== undefined;
  }
  if (name === 'matches' && subject && pattern && operands.length === 2)
    return matching(compile(subject, names), pattern);
  const builtin = FUNCTIONS.get(name);
  if (!builtin) {
    throw invalidExpression(
      `There is no function ${quoted(name)} with these arguments.`,
      chooseFrom(name, [...FUNCTIONS.keys()]),
    );
  }
  const [least, most, apply] = builtin;
  if (operands.length < least || operands.length > most) {
    const count = least === most ? least : `${least} or ${most}`;
    throw invalidExpression(
      `${name}() has the wrong number of arguments.`,
      `Give it ${count}, counting the one before the dot.`,
    );
  }
  const [first, second, third] = operands.map((operand) => compile(operand, names));
  return (run) => apply(run, first?.(run), second?.(run), third?.(run));
}

function object(entries: readonly (readonly Evaluate[])[]): Evaluate {
  return (run) => {
    const made: ExactObject = {};
    for (const [key, value] of entries) {
      const name = asText(key?.(run));
      run.spend(FIELD_STEPS);
      run.spendOnText(name.length);
      setField(made, name, present(value?.(run)));
    }
    return made;
  };
}

/** Turns a syntax tree into closures. Nothing that a tenant wrote becomes JavaScript. */
export function compile(node: ASTNode, names: Names = []): Evaluate {
  const inner = (child: ASTNode): Evaluate => compile(child, names);
  switch (node.op) {
    case '.':
    case '.?':
    case '[]':
    case '[?]':
      return selection(node, names);
    case 'value': {
      const value = literal(node);
      return () => value;
    }
    case 'id':
      return variable(node.args, names);
    case 'call':
    case 'rcall': {
      const parts = macroOf(node);
      return parts ? macro(parts, names) : call(callOf(node), names);
    }
    case 'list': {
      const items = node.args.map(inner);
      return (run) => items.map((item) => present(item(run)));
    }
    case 'map':
      return object(node.args.map((entry) => entry.map(inner)));
    case '?:': {
      const [test, yes, no] = [inner(node.args[0]), inner(node.args[1]), inner(node.args[2])];
      return (run) => (asBoolean(test(run)) ? yes(run) : no(run));
    }
    case '&&':
    case '||':
      return logical(inner(node.args[0]), inner(node.args[1]), node.op === '||');
    case '!_':
    case '-_': {
      const operand = inner(node.args);
      return node.op === '!_' ? (run) => !asBoolean(operand(run)) : (run) => negate(asNumber(operand(run)), run);
    }
    default: {
      const [operate, left, right] = [OPERATORS[node.op], inner(node.args[0]), inner(node.args[1])];
      return (run) => operate(left(run), right(run), run);
    }
  }
}
