import type { NetworkFile, Problem } from '@millrace/engine/wire';
import { create } from 'zustand';
import { useDraft } from './draft.ts';
import { type Ends, edgeKey } from './edits.ts';
import { client, noticeFailure, useSession } from './session.ts';

const DEBOUNCE_MS = 300;
const NONE: readonly PlacedProblem[] = [];

/** `field` is the rest of the path within its node or edge: `code`, `retry.delay`, or empty. */
export type PlacedProblem = Problem & { node?: string; edge?: Ends; field: string };

interface Problems {
  all: readonly PlacedProblem[];
  nodes: ReadonlyMap<string | undefined, PlacedProblem[]>;
  edges: ReadonlyMap<string | undefined, PlacedProblem[]>;
  /** The file that these are the problems of. */
  checked?: NetworkFile;
}

export const useProblems = create<Problems>(() => ({ all: NONE, nodes: new Map(), edges: new Map() }));
export const useNodeProblems = (name: string): readonly PlacedProblem[] =>
  useProblems(({ nodes }) => nodes.get(name) ?? NONE);
export const useEdgeProblems = (ends: Ends): readonly PlacedProblem[] =>
  useProblems(({ edges }) => edges.get(edgeKey(ends)) ?? NONE);

function place(problem: Problem, file: NetworkFile): PlacedProblem {
  const [, plain, quoted, index, field = problem.path] =
    /^(?:nodes\.([\w-]+)|nodes\["([^"]+)"\]|edges\[(\d+)\])\.?(.*)$/.exec(problem.path) ?? [];
  return {
    ...problem,
    // A draft is sent as one line of JSON, which nobody sees.
    line: undefined,
    node: plain ?? quoted,
    edge: index === undefined ? undefined : file.edges?.[Number(index)],
    field,
  };
}

/** Validates the draft whenever it rests, until the returned function is called. */
export function watchProblems(): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const check = async (): Promise<void> => {
    const { tenant, file } = useDraft.getState();
    const all = (await client.tenant(tenant).validate(file)).map((problem) => place(problem, file));
    if (file !== useDraft.getState().file) return;
    useProblems.setState({
      all,
      checked: file,
      nodes: Map.groupBy(all, ({ node }) => node),
      edges: Map.groupBy(all, ({ edge }) => edge && edgeKey(edge)),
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
