import type { EdgeStatus, NetworkStatus, NodeStatus } from '@millrace/engine/wire';
import { create } from 'zustand';
import { type Draft, useDraft } from './draft.ts';
import { type Ends, edgeKey, nodeOf } from './edits.ts';
import { checkSession, SERVER_URL } from './session.ts';

const SAMPLES = 60;
const RATE_WINDOW = 9;
const RETRY_MS = 1500;
const SILENCE_MS = 10_000;

/** `rate` is messages a second over the last few seconds; `history` is the last 60 rates, oldest first. */
export type Measured<Status> = Status & { rate: number; history: readonly number[] };

interface Live {
  connection: 'idle' | 'live' | 'lost';
  status?: NetworkStatus;
  /** By deployed name, and by `edgeKey`. An entry keeps its identity until something in it changes. */
  nodes: ReadonlyMap<string, Measured<NodeStatus>>;
  edges: ReadonlyMap<string, Measured<EdgeStatus>>;
}

export const useLive = create<Live>(() => ({ connection: 'idle', nodes: new Map(), edges: new Map() }));

/** The name under which a node of the draft is running, which differs after a rename. Empty if it is not deployed. */
export function deployedName({ file, base }: Draft, name: string): string {
  const id = nodeOf(file, name)?.id ?? name;
  const isIt = (each: string): boolean => (nodeOf(base.file, each)?.id ?? each) === id;
  return nodeOf(base.file, name) && isIt(name) ? name : (Object.keys(base.file.nodes).find(isIt) ?? '');
}

/** For what is drawn. A step is no running node, even if one has its name. */
export const useDeployedName = (name: string): string =>
  useDraft((draft) => (draft.pipeline ? '' : deployedName(draft, name)));

export function useNodeLive(name: string): Measured<NodeStatus> | undefined {
  const deployed = useDeployedName(name);
  return useLive(({ nodes }) => nodes.get(deployed));
}

export function useEdgeLive({ from, to }: Ends): Measured<EdgeStatus> | undefined {
  const key = edgeKey({ from: useDeployedName(from), to: useDeployedName(to) });
  return useLive(({ edges }) => edges.get(key));
}

/** Zustand's `shallow` builds two maps a call, which drops frames when it runs for thousands of nodes and edges. */
function isSame<Value extends object>(before: Value, next: Value): boolean {
  const keys = Object.keys(next) as (keyof Value)[];
  return keys.length === Object.keys(before).length && keys.every((key) => before[key] === next[key]);
}

/** Follows a deployed network's status, reconnecting for ever, until the returned function is called. */
export function watchLive(tenant: string, network: string): () => void {
  const readings = new Map<string, { at: number; count: number }[]>();
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function measure<Status>(
    key: string,
    status: Status,
    count: number,
    previous: ReadonlyMap<string, Measured<Status>>,
  ): [string, Measured<Status>] {
    const now = { at: performance.now(), count };
    const recent = [...(readings.get(key) ?? []), now].slice(-RATE_WINDOW);
    readings.set(key, recent);
    const [first = now] = recent;
    const rate = Math.max(0, count - first.count) / Math.max(0.5, (now.at - first.at) / 1000);
    const before = previous.get(key);
    const history = [...(before?.history ?? Array<number>(SAMPLES).fill(0)).slice(1), rate];
    const next = {
      ...status,
      rate,
      history: before?.history.every((each, index) => each === history[index]) ? before.history : history,
    };
    return [key, before && isSame(before, next) ? before : next];
  }

  const after = (delayMs: number, action: () => void): void => {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  };
  const lose = (): void => {
    source?.close();
    useLive.setState({ connection: 'lost' });
    void checkSession();
    after(RETRY_MS, open);
  };
  function open(): void {
    source = new EventSource(`${SERVER_URL}v1/tenants/${tenant}/networks/${network}/events`);
    source.addEventListener('error', lose);
    source.addEventListener('status', ({ data }) => {
      const status: NetworkStatus = JSON.parse(data);
      after(SILENCE_MS, lose);
      useLive.setState(({ nodes, edges }) => ({
        connection: 'live',
        status,
        nodes: new Map(
          Object.entries(status.nodes).map(([name, node]) =>
            measure(name, node, Math.max(node.received, node.sent), nodes),
          ),
        ),
        edges: new Map(status.edges.map((edge) => measure(edgeKey(edge), edge, edge.delivered, edges))),
      }));
    });
    after(SILENCE_MS, lose);
  }

  open();
  return () => {
    clearTimeout(timer);
    source?.close();
    useLive.setState(useLive.getInitialState(), true);
  };
}
