import type { ReceivedMessage } from '@millrace/engine/wire';
import { Inbox } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { networkApi, useDraft } from '../state/draft.ts';
import { client } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { formatBytes } from '../ui/format.ts';
import { Empty, ErrorState, Loaded } from '../ui/states.tsx';
import { useAction, useLoad } from '../ui/use-load.ts';
import type { Sample } from './trials.ts';

const SHOWN = 20;
const LARGEST_SAMPLE = 1024 * 1024;

interface PickerProps {
  /** The name under which the node runs. */
  deployed: string;
  onPick(sample: Sample): void;
  onClose(): void;
}

function Choices({
  choices,
  onPick,
}: Pick<PickerProps, 'onPick'> & { choices: { message: ReceivedMessage; note: string }[] }): ReactNode {
  const { busy, run } = useAction();
  const pick = async (message: ReceivedMessage): Promise<void> => {
    const { type, group, attributes } = message;
    onPick({ body: await client.body(message).text(), type, group: group ?? undefined, attributes });
  };
  return [...choices.entries()].map(([index, { message, note }]) => {
    const bytes = message.bulk?.bytes ?? 0;
    const tooLarge = bytes > LARGEST_SAMPLE;
    return (
      <button
        key={index}
        type="button"
        className="sample card"
        disabled={busy || tooLarge}
        onClick={() => run(() => pick(message))}
      >
        <span className="mono truncate">
          {message.body?.slice(0, 200) ?? `${formatBytes(bytes)}${tooLarge ? ', too large for a sample' : ''}`}
        </span>
        <span className="field-hint truncate">{note}</span>
      </button>
    );
  });
}

/** Offers what waits on the node's in-edges, and what enters them while it is open. */
export function RecentPicker({ deployed, onPick, onClose }: PickerProps): ReactNode {
  const [messages, setMessages] = useState<ReceivedMessage[]>([]);
  const [error, setError] = useState<unknown>();
  useEffect(() => {
    const stop = new AbortController();
    const add = (found: ReceivedMessage[]): void =>
      setMessages((before) =>
        [...new Map([...before, ...found].map((each) => [each.id, each])).values()].slice(0, SHOWN),
      );
    const follow = async (from: string): Promise<void> => {
      const edge = networkApi().edge(from, deployed);
      let tail = await edge.tail({ waitMs: 0 }, stop.signal);
      add((await edge.peek({ limit: SHOWN })).items);
      for (let seen = 0; seen < SHOWN; seen += tail.messages.length) {
        tail = await edge.tail({ cursor: tail.cursor, waitMs: 10_000 }, stop.signal);
        add(tail.messages);
      }
    };
    for (const { from, to } of useDraft.getState().base.file.edges ?? [])
      if (to === deployed) follow(from).catch((failure) => stop.signal.aborted || setError(failure));
    return () => stop.abort();
  }, [deployed]);
  return (
    <Dialog title="Pick a recent message" onClose={onClose}>
      <Choices choices={messages.map((message) => ({ message, note: `From ${message.source}` }))} onPick={onPick} />
      {error ? (
        <ErrorState error={error} />
      ) : (
        messages.length === 0 && (
          <Empty icon={Inbox} title="Listening for messages">
            None is waiting for this node. The next ones to arrive will appear here.
          </Empty>
        )
      )}
    </Dialog>
  );
}

export function DeadLetterPicker({ deployed, onPick, onClose }: PickerProps): ReactNode {
  const [cursor, setCursor] = useState<string>();
  const load = useLoad(() => networkApi().deadLetters.list({ limit: 200, cursor }), [cursor]);
  return (
    <Dialog title="Pick a dead letter" onClose={onClose}>
      <Loaded load={load}>
        {({ items, next }) => {
          const own = items.filter(({ to }) => to === deployed);
          return (
            <>
              <Choices choices={own.map(({ message, error }) => ({ message, note: error }))} onPick={onPick} />
              {own.length === 0 && (
                <Empty icon={Inbox} title={next ? 'None for this node so far' : 'No dead letters for this node'} />
              )}
              {next && <Button onClick={() => setCursor(next)}>Look at newer ones</Button>}
            </>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
