import type { NodeType, NodeTypes } from './node-type.ts';
import { isRecord, type Path, pathText, valueAt } from './path.ts';
import { nodesAndSteps } from './pipeline.ts';
import { partsOf, schemaProblems, textAt } from './structure.ts';
import { STEP_SCHEMAS, stubAnswers, TEST_LIMITS, testSchema } from './test-schema.ts';
import type { Problem } from './wire.ts';
import { chooseFrom, quoted } from './words.ts';

/** Whether a node of this type does its own work in a test. The rest deal with the outside, and are stood in for. */
export const runsInTests = ({ process, start, steps, category }: NodeType): boolean =>
  Boolean(process ?? start ?? steps) && category !== 'source' && category !== 'sink';

interface Known {
  /** A node's type is undefined if that is itself a fault. */
  readonly types: ReadonlyMap<string, NodeType | undefined>;
  readonly targets: ReadonlySet<string | undefined>;
}

const entriesAt = (value: unknown, ...path: string[]): [string, unknown][] => {
  const found = valueAt(value, path);
  return isRecord(found) ? Object.entries(found) : [];
};

const itemsAt = (value: unknown, ...path: string[]): Iterable<[number, unknown]> => {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found.entries() : [];
};

const fault = (path: Path, detail: string, fix: string): Problem => ({ path: pathText(path), detail, fix });

function* nameProblems({ types }: Known, name: string | undefined, path: Path): Generator<Problem> {
  if (name === undefined || types.has(name)) return;
  yield fault(path, `There is no node called ${quoted(name)}.`, chooseFrom(name, [...types.keys()]));
}

function* stepProblems(known: Known, test: unknown, step: unknown, path: Path): Generator<Problem> {
  const [kind, schema] = Object.entries(STEP_SCHEMAS).find(([field]) => valueAt(step, [field]) !== undefined) ?? [];
  if (!kind || !schema) {
    yield fault(path, 'A step needs send, fire or wait.', 'Write it like { send: intake, body: hello }.');
    return;
  }
  yield* schemaProblems(schema, step, path);
  const name = kind === 'wait' ? undefined : textAt(step, kind);
  const at = [...path, kind];
  yield* nameProblems(known, name, at);
  const nodeType = known.types.get(name ?? '');
  if (name === undefined || !nodeType) return;
  if (name.includes('/')) {
    yield fault(at, `${quoted(name)} is a step, which only its run sends to.`, 'Name a node, or give the step a stub.');
    return;
  }
  if (kind === 'fire' && !nodeType.schedule)
    yield fault(at, `${quoted(name)} runs on no schedule.`, 'Fire a timer, or use send.');
  if (kind === 'send' && runsInTests(nodeType) && valueAt(test, ['stubs', name]) === undefined) {
    const fix = `Send at the node where messages enter, or add stubs: { ${name}: [] } to send in its place.`;
    yield fault(at, `${quoted(name)} makes its own messages in a test.`, fix);
  }
}

function* problemsIn(known: Known, test: unknown, path: Path): Generator<Problem> {
  yield* schemaProblems(testSchema, test, path);
  for (const [index, step] of itemsAt(test, 'steps')) yield* stepProblems(known, test, step, [...path, 'steps', index]);
  for (const [name, stub] of entriesAt(test, 'stubs')) {
    const at = [...path, 'stubs', name];
    yield* nameProblems(known, name, at);
    if (Array.isArray(stub)) yield* schemaProblems(stubAnswers, stub, at);
    else if (stub !== 'pass')
      yield fault(at, 'A stub is a list of answers, or "pass".', 'Write [] for a node that sends nothing.');
  }
  for (const [name] of entriesAt(test, 'expect', 'received')) {
    const at = [...path, 'expect', 'received', name];
    yield* nameProblems(known, name, at);
    if (known.types.has(name) && !known.targets.has(name))
      yield fault(at, `No edge leads to ${quoted(name)}.`, 'Name the node that receives the messages.');
  }
  for (const [index, item] of itemsAt(test, 'expect', 'failedRuns'))
    yield* nameProblems(known, textAt(item, 'step'), [...path, 'expect', 'failedRuns', index, 'step']);
  for (const list of ['deadLetters', 'halts'])
    for (const [index, item] of itemsAt(test, 'expect', list))
      for (const end of ['from', 'to'])
        yield* nameProblems(known, textAt(item, end), [...path, 'expect', list, index, end]);
}

/** The faults in the `tests` of what may not be a network. */
export function* testProblems(file: unknown, nodeTypes: NodeTypes): Generator<Problem> {
  const tests = entriesAt(file, 'tests');
  if (tests.length > TEST_LIMITS.tests) {
    const detail = `The network has ${tests.length} tests, and the limit is ${TEST_LIMITS.tests}.`;
    yield fault(['tests'], detail, 'Join some: a test may have many steps.');
    return;
  }
  const { nodes, edges } = partsOf(file);
  const steps = [...nodesAndSteps(file, nodeTypes)].filter(({ name }) => !nodes.has(name));
  const all = [...nodes, ...steps.map(({ name, node }) => [name, node] as const)];
  const known: Known = {
    types: new Map(all.map(([name, node]) => [name, nodeTypes.get(textAt(node, 'type') ?? '')])),
    targets: new Set([...edges.map((edge) => textAt(edge, 'to')), ...steps.map(({ name }) => name)]),
  };
  for (const [name, test] of tests) {
    if (name === '' || name.length > TEST_LIMITS.nameLength) {
      const detail = `A test's name has from 1 to ${TEST_LIMITS.nameLength} characters.`;
      yield fault(['tests', name], detail, 'Say in a few words what it checks.');
    }
    yield* problemsIn(known, test, ['tests', name]);
  }
}
