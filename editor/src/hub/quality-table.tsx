import type { QualityResult } from '@millrace/engine/wire';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Badge } from '../ui/badge.tsx';
import { Table } from '../ui/table.tsx';
import { formatMoment, formatNumber, formatScore } from './format.ts';
import { hubPath } from './location.ts';

const Breaches = ({ tenant, result }: { tenant: string; result: QualityResult }): ReactNode =>
  result.breaches.map(({ contract, version, rule, minScore }) => (
    <div key={`${contract} ${rule}`}>
      <Badge tone="danger" icon={TriangleAlert}>
        Breach
      </Badge>{' '}
      <Link href={hubPath(tenant, ['contracts', contract, version])}>
        {rule ?? 'Score'} below {formatScore(minScore)}
      </Link>
    </div>
  ));

export const QualityTable = ({ tenant, results }: { tenant: string; results: readonly QualityResult[] }): ReactNode => (
  <Table
    label="Quality results"
    rows={results}
    rowKey={(result) => results.indexOf(result)}
    columns={[
      { title: 'Time', cell: ({ timestamp }) => <time>{formatMoment(timestamp)}</time> },
      {
        title: 'Dataset',
        cell: ({ dataset }) => <Link href={hubPath(tenant, ['quality'], { dataset, range: 'all' })}>{dataset}</Link>,
      },
      {
        title: 'Run',
        cell: ({ pipeline, runId }) =>
          runId ? <Link href={hubPath(tenant, ['runs'], { pipeline, runId })}>{runId}</Link> : '–',
      },
      {
        title: 'Passed',
        align: 'right',
        cell: ({ passed, total }) => `${formatNumber(passed)} of ${formatNumber(total)}`,
      },
      { title: 'Score', align: 'right', cell: ({ score }) => <strong>{formatScore(score)}</strong> },
      {
        title: 'Contract',
        cell: (result) =>
          result.breaches.length > 0 ? (
            <Breaches tenant={tenant} result={result} />
          ) : (
            <span className="muted">No breach</span>
          ),
      },
    ]}
  />
);
