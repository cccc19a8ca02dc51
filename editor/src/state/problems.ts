import type { NetworkFile, Problem } from '@millrace/engine/wire';
import { create } from 'zustand';
import { useDraft } from './draft.ts';
import { type Ends, edgeKey, nodeOf } from './edits.ts';
import { client, noticeFailure, useSession } from './session.ts';
import { stepsOf } from './steps.ts';

const DEBOUNCE_MS = 300;
const STEP = /^steps(?:\.([\w-]+)|\["([^"]+)"\])\.?/;
const NONE: readonly PlacedProblem[] = [];

/** `field` is the rest of the path within its node or edge: `code`, `retry.delay`, or empty. */
export type PlacedProblem = Problem & { node?: string; edge?: Ends; field: string; step?: string };

interface Problems {
  all: readonly PlacedProblem[];
  nodes: ReadonlyMap<string | undefined, PlacedProblem[]>;
  edges: ReadonlyMap<string | undefined, PlacedProblem[]>;
  /** The file that these are the problems of. */
  checked?: NetworkFile;
}

export const useProblems = create<Problems>(() => ({ all: NONE, nodes: new Map(), edges: new Map() }));

/** What lies within a pipeline is listed under `pipeline/name`. */
function keyOf(name: string, pipeline = useDraft.getState().pipeline): string {
  return pipeline ? `${pipeline}/${name}` : name;
}

export const useNodeProblems = (name: string): readonly PlacedProblem[] =>
  useProblems(({ nodes }) => nodes.get(keyOf(name)) ?? NONE);
export const useEdgeProblems = (ends: Ends): readonly PlacedProblem[] =>
  useProblems(({ edges }) => edges.get(keyOf(edgeKey(ends))) ?? NONE);

function place(problem: Problem, file: NetworkFile): PlacedProblem {
  const [, plain, quoted, index, field = problem.path] =
    /^(?:nodes\.([\w-]+)|nodes\["([^"]+)"\]|edges\[(\d+)\])\.?(.*)$/.exec(problem.path) ?? [];
  const [, plainStep, quotedStep] = STEP.exec(field) ?? [];
  return {
    ...problem,
    // A draft is sent as one line of JSON, which nobody sees.
    line: undefined,
    node: plain ?? quoted,
    edge: index === undefined ? undefined : file.edges?.[Number(index)],
    field,
    step: plainStep ?? quotedStep,
  };
}

/** A problem in a step once more, as it is marked on the canvas of the steps. */
function placeInStep(problem: PlacedProblem, file: NetworkFile): PlacedProblem[] {
  const { node, step } = problem;
  if (!node || !step) return [];
  const field = problem.field.replace(STEP, '');
  const index = /^dependsOn\[(\d+)\]/.exec(field)?.[1];
  const from = index && stepsOf(nodeOf(file, node))[step]?.dependsOn?.[Number(index)];
  const edge = from ? { from: keyOf(from, node), to: step } : undefined;
  return [{ ...problem, node: keyOf(step, node), edge, field }];
}

/** Validates the draft whenever it rests, until the returned function is called. */
export function watchProblems(): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const check = async (): Promise<void> => {
    const { tenant, file } = useDraft.getState();
    const all = (await client.tenant(tenant).validate(file)).map((problem) => place(problem, file));
    if (file !== useDraft.getState().file) return;
    const marks = [...all, ...all.flatMap((problem) => placeInStep(problem, file))];
    useProblems.setState({
      all,
      checked: file,
      nodes: Map.groupBy(marks, ({ node }) => node),
      edges: Map.groupBy(marks, ({ edge }) => edge && edgeKey(edge)),
    });
  };
  const schedule = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => check().catch(noticeFailure), DEBOUNCE_MS);
  };
  const stops = [
    useDraft.subscribe((now, before) => now.file !== before.file && schedule()),
    useSession.subscribe((now, before) => before.offline && !now.offline && schedule()),
  ];
  schedule();
  return () => {
    clearTimeout(timer);
    for (const stop of stops) stop();
    useProblems.setState(useProblems.getInitialState(), true);
  };
}
