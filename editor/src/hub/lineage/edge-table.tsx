import type { LineageEdge } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Table } from '../../ui/table.tsx';
import { formatMoment } from '../format.ts';
import { hubPath } from '../location.ts';
import { Panel } from '../parts.tsx';

const MOST_ROWS = 150;
const MOST_FIELDS = 20;

function Fields({ tenant, edge }: { tenant: string; edge: LineageEdge }): ReactNode {
  const link = (dataset: string, field: string): ReactNode => (
    <Link href={hubPath(tenant, ['lineage'], { dataset, field })}>{field}</Link>
  );
  return (
    <>
      {edge.fields.slice(0, MOST_FIELDS).map(({ source, destination, operation }, index) => (
        <div key={index}>
          {link(edge.source, source)} → {link(edge.destination, destination)} <span className="muted">{operation}</span>
        </div>
      ))}
      {edge.fields.length > MOST_FIELDS && <div className="muted">and {edge.fields.length - MOST_FIELDS} more</div>}
      {edge.transformation && <div className="muted">{edge.transformation}</div>}
    </>
  );
}

export const EdgeTable = ({ tenant, edges }: { tenant: string; edges: readonly LineageEdge[] }): ReactNode => (
  <Panel title={edges.length > MOST_ROWS ? `The first ${MOST_ROWS} edges` : 'Edges'}>
    <Table
      label="Edges"
      rows={edges.slice(0, MOST_ROWS)}
      rowKey={(edge) => edges.indexOf(edge)}
      columns={[
        { title: 'From', cell: ({ source }) => source },
        { title: 'To', cell: ({ destination }) => destination },
        { title: 'Fields', cell: (edge) => <Fields tenant={tenant} edge={edge} /> },
        { title: 'Pipeline', cell: ({ pipeline }) => pipeline ?? '–' },
        { title: 'Last seen', align: 'right', cell: ({ timestamp }) => formatMoment(timestamp) },
      ]}
    />
  </Panel>
);
