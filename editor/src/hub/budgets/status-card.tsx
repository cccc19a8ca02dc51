import type { Budget, BudgetStatus } from '@millrace/engine/wire';
import { CircleCheck, Clock, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Badge } from '../../ui/badge.tsx';
import { Notice } from '../../ui/states.tsx';
import { formatMoment, formatValue } from '../format.ts';
import { hubPath } from '../location.ts';
import { Facts, Panel } from '../parts.tsx';
import { MEASURES } from './measures.ts';

const LOOKS = {
  unmeasured: { icon: Clock, children: 'Not measured yet' },
  passed: { icon: CircleCheck, tone: 'success', children: 'Within budget' },
  breached: { icon: TriangleAlert, tone: 'danger', children: 'Breached' },
} as const;

export function StatusCard({
  tenant,
  status,
  budget,
}: {
  tenant: string;
  status: BudgetStatus;
  budget?: Budget;
}): ReactNode {
  const { network, profile, passed, reason, since, observation } = status;
  const standing = passed ? 'passed' : observation ? 'breached' : 'unmeasured';
  const facts = MEASURES.map(({ title, limit, unit, isFloor, of }) => [
    title,
    <>
      <strong>{observation ? formatValue(of(observation), unit) : '–'}</strong>{' '}
      {budget && <span className="muted">{`${isFloor ? 'min' : 'max'} ${formatValue(budget[limit], unit)}`}</span>}
    </>,
  ]);
  const aside = (
    <>
      <span className="muted">
        Budget {profile}
        {since !== null && ` · since ${formatMoment(since)}`}
      </span>
      <Link href={hubPath(tenant, ['traffic'], { network })}>Traffic</Link>
    </>
  );
  return (
    <Panel title={network} badge={<Badge {...LOOKS[standing]} />} aside={aside}>
      <Facts facts={Object.fromEntries(facts)} />
      {!passed && (observation || !budget) && <Notice tone="warning">{reason}</Notice>}
    </Panel>
  );
}
