import type { LineageEdge } from '@millrace/engine/wire';
import { Columns3, Crosshair, Database } from 'lucide-react';
import { type ReactNode, useId, useMemo } from 'react';
import { Link } from 'wouter';
import { Notice } from '../../ui/states.tsx';
import { hubPath, usePlace } from '../location.ts';
import { BOX, drawingOf } from './layout.ts';

const MOST_ARROWS = 150;

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest', inline: 'center' });

/** Each box is a link that follows the lineage from there. */
export function Graph({ tenant, edges }: { tenant: string; edges: readonly LineageEdge[] }): ReactNode {
  const { filters } = usePlace();
  const byField = Boolean(filters.dataset && filters.field);
  const { width, height, boxes, arrows, cut } = useMemo(() => drawingOf(edges, byField, MOST_ARROWS), [edges, byField]);
  const head = useId();
  return (
    <>
      {cut && <Notice tone="warning">Only {MOST_ARROWS} arrows are drawn. Choose a box to go on from there.</Notice>}
      <nav className="card lineage" aria-label="Lineage graph">
        <div style={{ width, height }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id={head} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0 0 8 4 0 8z" />
            </marker>
            {arrows.map(({ path }) => (
              <path key={path} d={path} markerEnd={`url(#${head})`} />
            ))}
            {arrows.map(({ path, label, x, y }) => (
              <text key={path} x={x} y={y - 6}>
                {label}
              </text>
            ))}
          </svg>
          {boxes.map(({ dataset, field, x, y }) => {
            const isChosen = dataset === filters.dataset && field === filters.field;
            const Icon = isChosen ? Crosshair : field ? Columns3 : Database;
            // A name such as a URL is told apart by its end.
            const cutAt = dataset.lastIndexOf('/', dataset.length - 2) + 1;
            const [title, under] = field ? [field, dataset] : [dataset.slice(cutAt), dataset.slice(0, cutAt)];
            return (
              <Link
                key={`${x} ${y}`}
                ref={isChosen ? reveal : undefined}
                className="card row"
                style={{ left: x, top: y, ...BOX }}
                title={field ? `${field} of ${dataset}` : dataset}
                href={hubPath(tenant, ['lineage'], { ...filters, dataset, field })}
                aria-current={isChosen || undefined}
              >
                <Icon />
                <div className="grow">
                  <div className="truncate">
                    <strong>{title}</strong>
                  </div>
                  <div className="truncate muted">{under}</div>
                </div>
              </Link>
            );
          })}
        </div>
      </nav>
    </>
  );
}
