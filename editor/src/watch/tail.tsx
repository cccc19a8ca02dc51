import type { ReceivedMessage } from '@millrace/engine/wire';
import { Radio } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { networkApi } from '../state/draft.ts';
import type { Ends } from '../state/edits.ts';
import { explain } from '../state/session.ts';
import { Switch } from '../ui/field.tsx';
import { Empty, Loading, Notice } from '../ui/states.tsx';
import { Message } from './message.tsx';

const KEPT = 30;
const WAIT_MS = 5000;
const REST_MS = 500;

interface Seen {
  /** Newest first. Undefined until the server is listening. */
  messages?: (ReceivedMessage & { serial: number })[];
  gap?: boolean;
  error?: unknown;
}

function useTail({ from, to }: Ends, isFollowing: boolean): Seen {
  const [seen, setSeen] = useState<Seen>({});
  useEffect(() => {
    if (!isFollowing) return;
    const edge = networkApi().edge(from, to);
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const read = async (cursor?: string): Promise<void> => {
      let next = cursor;
      try {
        const tail = await edge.tail({ cursor, waitMs: cursor ? WAIT_MS : 0 }, stop.signal);
        next = tail.cursor;
        setSeen(({ messages = [] }) => {
          const last = messages[0]?.serial ?? 0;
          const added = tail.messages.map((message, index) => ({ ...message, serial: last + index + 1 }));
          return { messages: [...added.toReversed(), ...messages].slice(0, KEPT), gap: tail.gap };
        });
      } catch (error) {
        if (!stop.signal.aborted) setSeen((before) => ({ ...before, error }));
      }
      if (!stop.signal.aborted) timer = setTimeout(() => read(next), REST_MS);
    };
    void read();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [from, to, isFollowing]);
  return seen;
}

export function Tail(ends: Ends): ReactNode {
  const [isFollowing, setFollowing] = useState(true);
  const { messages, gap, error } = useTail(ends, isFollowing);
  return (
    <div className="stack">
      <div className="row">
        <Switch label="Follow" checked={isFollowing} onChange={setFollowing} />
        <span className="grow" />
        <span className="field-hint">{gap ? 'Too fast to show all: a sample' : `The last ${KEPT}, newest first`}</span>
      </div>
      {error ? <Notice tone="warning">{explain(error)}</Notice> : !messages && <Loading />}
      {messages?.length === 0 && (
        <Empty icon={Radio} title="Listening">
          A copy of each message that enters this edge appears here.
        </Empty>
      )}
      {messages?.map((message) => (
        <Message key={message.serial} message={message} />
      ))}
    </div>
  );
}
