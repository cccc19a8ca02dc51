import type { EdgeStatus } from '@millrace/engine/wire';
import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath, getSmoothStepPath } from '@xyflow/react';
import { Layers, MailX } from 'lucide-react';
import { memo, type ReactNode, use } from 'react';
import { drawsSteps, useDraft } from '../state/draft.ts';
import { type Ends, edgeKey, nodeOf } from '../state/edits.ts';
import { useDeployedName, useEdgeLive, useLive } from '../state/live.ts';
import { useEdgeProblems } from '../state/problems.ts';
import { STATES } from '../ui/badge.tsx';
import { formatAge, formatCount, formatRate, plural } from '../ui/format.ts';
import { Detailed } from './detail.ts';
import { CARD, useGraph } from './graph.ts';
import { useIsLit } from './highlight.ts';
import { ProblemMark } from './problem-mark.tsx';
import { routeLabel } from './route-label.ts';

const BACKED_UP_MS = 3000;
const LOOKS = { ...STATES, 'backed-up': { label: 'Backed up', icon: Layers, tone: 'warning' } } as const;

type Look = EdgeStatus['state'] | 'backed-up' | 'draft';

function lookOf(status?: EdgeStatus): Look {
  if (!status) return 'draft';
  const { state, full, depth, oldestMs } = status;
  return state === 'flowing' && (full || (depth > 0 && oldestMs >= BACKED_UP_MS)) ? 'backed-up' : state;
}

const Readings = memo(function Readings(ends: Ends): ReactNode {
  const live = useEdgeLive(ends);
  const problems = useEdgeProblems(ends);
  const routes = useDraft(({ drawn }) => routeLabel(nodeOf(drawn, ends.from), ends.to));
  const look = lookOf(live);
  const { label, icon: Icon } = LOOKS[look];
  return (
    <>
      <ProblemMark problems={problems} />
      {routes && (
        <span className="wire-routes truncate" title={routes}>
          {routes}
        </span>
      )}
      {live && look !== 'flowing' && (
        <strong title={live.error?.detail}>
          <Icon />
          {label}
        </strong>
      )}
      {live && (
        <span className="wire-readings" title="Messages a second, the age of the oldest, and how many are queued">
          <span>
            {formatRate(live.rate)}
            {live.depth > 0 && ` · ${formatAge(live.oldestMs)} old`}
          </span>
          <span>{formatCount(live.depth)} queued</span>
        </span>
      )}
      {live && live.deadLetters > 0 && (
        <strong data-tone="danger">
          <MailX />
          {plural(live.deadLetters, 'dead letter')}
        </strong>
      )}
    </>
  );
});

export function Wire(props: EdgeProps): ReactNode {
  const { id, source: from, target: to, sourceX, sourceY, targetX, targetY, selected } = props;
  const key = edgeKey({ from: useDeployedName(from), to: useDeployedName(to) });
  const look = useLive(({ edges }) => (drawsSteps() ? 'flowing' : lookOf(edges.get(key))));
  const isBusy = useLive(({ edges }) => Boolean(edges.get(key)?.rate));
  const isInvalid = useEdgeProblems({ from, to }).length > 0;
  const isSpliceTarget = useGraph(({ spliceTarget }) => spliceTarget === id);
  // A wire that runs backwards goes round the cards, not through them.
  const centerY =
    Math.abs(sourceY - targetY) < 1.5 * CARD.height ? Math.max(sourceY, targetY) + 0.9 * CARD.height : undefined;
  const [path, x, y] =
    targetX < sourceX ? getSmoothStepPath({ ...props, centerY, borderRadius: 16 }) : getBezierPath(props);
  const marks = {
    'data-look': look,
    'data-tone': isInvalid ? 'danger' : look === 'flowing' || look === 'draft' ? undefined : LOOKS[look].tone,
    'data-active': selected || isSpliceTarget,
    'data-lit': useIsLit(id),
  };
  return (
    <g className="wire" data-busy={isBusy} {...marks}>
      <BaseEdge path={path} />
      <path className="wire-arrow" d={`M${targetX} ${targetY}l-8 -4.5v9z`} />
      {use(Detailed) && (
        <EdgeLabelRenderer>
          <div className="wire-label nopan" data-wire={id} style={{ translate: `${x}px ${y}px` }} {...marks}>
            <Readings from={from} to={to} />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
