import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { networkApi } from '../state/draft.ts';
import type { Ends } from '../state/edits.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { usePages } from '../ui/table.tsx';
import { Message } from './message.tsx';
import { useRefresh } from './use-refresh.ts';

const PAGE = 10;

export function Backlog({ from, to }: Ends): ReactNode {
  const load = usePages(({ cursor }) => networkApi().edge(from, to).peek({ cursor, limit: PAGE }), [from, to]);
  useRefresh(load);
  return (
    <div className="stack">
      <Loaded load={load}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={Inbox} title="Nothing is waiting">
              Tail shows the messages that pass through.
            </Empty>
          ) : (
            items.map((message) => <Message key={message.id} message={message} />)
          )
        }
      </Loaded>
      {load.pager}
    </div>
  );
}
