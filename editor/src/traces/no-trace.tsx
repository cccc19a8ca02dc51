import { History, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { explain, failedWith } from '../state/session.ts';
import { Empty, ErrorState } from '../ui/states.tsx';

export function NoTrace({ error, retry }: { error: unknown; retry(): void }): ReactNode {
  const isExpired = failedWith(error, 410);
  if (!isExpired && !failedWith(error, 404)) return <ErrorState error={error} retry={retry} />;
  return (
    <Empty icon={isExpired ? History : SearchX} title={isExpired ? 'This trace has expired' : 'No such trace'}>
      {explain(error)}
    </Empty>
  );
}
