import {
  type CheckContext,
  defineNode,
  duration,
  type Message,
  type MessageTools,
  MillraceError,
  type NodeProblem,
  type Output,
  quoted,
} from '@millrace/engine/model';
import { z } from 'zod';
import { expression } from '../expression/expression.ts';
import { expressionProblems } from '../expression/problems.ts';
import { embedded } from './embedded.ts';
import { byKey, type KeyReader, keyReader } from './keys.ts';

const MOST_SOURCES = 8;

const source = z.strictObject({
  from: z.string().meta({ title: 'From', description: 'A node with an edge to this one.', format: 'source-node' }),
  key: expression.meta({ title: 'Key', description: 'The expression for the key of its messages, such as body.id.' }),
  as: z
    .string()
    .min(1)
    .optional()
    .meta({ title: 'Field', description: "Its field in the output. Default: the node's name." }),
});

const config = z.strictObject({
  sources: z.array(source).min(2).max(MOST_SOURCES).meta({
    title: 'Sources',
    description: 'One message is sent when each of these has given one with the same key.',
  }),
  timeout: duration.prefault('5m').meta({
    title: 'Time-out',
    description: 'How long the first message of a key waits for the others.',
  }),
  unpaired: z.enum(['dead-letter', 'send', 'drop']).default('dead-letter').meta({
    title: 'After the time-out',
    description: 'Dead-letter what came, send it with null for what did not, or drop it.',
  }),
});

type JoinConfig = z.output<typeof config>;

function* sourceProblems({ sources }: JoinConfig, { name, sources: wired }: CheckContext): Generator<NodeProblem> {
  for (const [at, { from, as = from }] of sources.entries()) {
    const path = ['sources', at, 'from'];
    if (!wired.includes(from)) {
      const fix = `Add { from: ${from}, to: ${name} } to edges.`;
      yield { path, detail: `No edge joins ${quoted(from)} to this node.`, fix };
    } else if (sources.slice(0, at).some((other) => other.from === from || (other.as ?? other.from) === as)) {
      yield { path, detail: 'An earlier source has the same node or field.', fix: 'Give each source its own.' };
    }
  }
  for (const from of wired) {
    if (sources.some((listed) => listed.from === from)) continue;
    const { message, fix } = unlisted(from);
    yield { path: ['sources'], detail: message, fix };
  }
}

const absentFrom = (held: readonly Message[], { sources }: JoinConfig): string[] =>
  sources.map(({ from }) => from).filter((from) => !held.some((message) => message.source === from));

/** A message whose source was renamed or unlisted while it waited goes under the name that it came with. */
async function joined(held: readonly Message[], { sources }: JoinConfig, read: MessageTools['read']): Promise<Output> {
  const fields = new Map(sources.map(({ from, as = from }) => [as, 'null']));
  const rank = ({ source: name }: Message): number => sources.findIndex(({ from }) => from === name);
  for (const message of held)
    fields.set(sources[rank(message)]?.as ?? message.source, embedded(await read(message.body)));
  const members = [...fields].map(([name, json]) => `${JSON.stringify(name)}:${json}`);
  const from = [...held].sort((one, other) => rank(one) - rank(other));
  return { body: `{${members.join(',')}}`, type: 'json', from, part: true };
}

const repeated = ({ source: name }: Message): MillraceError =>
  new MillraceError('JOIN_KEY_REPEATED', `A message from ${quoted(name)} is already waiting with this key.`, {
    fix: 'Use a key that is unique within a source, or put a `dedupe` or `batch` node before the join.',
  });

const unlisted = (name: string): MillraceError =>
  new MillraceError('JOIN_SOURCE_UNKNOWN', `The join has no key for messages from ${quoted(name)}.`, {
    fix: `Add { from: ${name}, key: body.id } to its sources, or remove the edge.`,
  });

async function admit(
  message: Message,
  key: string,
  settings: JoinConfig,
  { held, read }: MessageTools,
): Promise<Output[]> {
  // A body that is too large to join fails now, by itself.
  await read(message.body);
  const waiting = await held.list(key);
  if (waiting.some((other) => other.source === message.source)) return [{ ...message, rejected: repeated(message) }];
  await held.add(key, message, { expireAfterMs: settings.timeout });
  if (absentFrom([...waiting, message], settings).length > 0) return [];
  return [await joined(await held.take(key), settings, read)];
}

export const join = defineNode({
  type: 'join',
  title: 'Join',
  summary: 'Waits for a message with the same key from each of its sources, and sends them as one.',
  icon: 'merge',
  starter: { sources: [], timeout: '5m' },
  config,
  sends: 'json',
  check: async (settings: JoinConfig, context: CheckContext) => [
    ...sourceProblems(settings, context),
    ...(await expressionProblems(settings.sources.map(({ key }, at) => [['sources', at, 'key'], key]))),
  ],
  start(settings, context) {
    const readers = new Map(settings.sources.map(({ from, key }) => [from, keyReader(key, context)]));
    const keyOf: KeyReader = (batch, index) => {
      const message = batch.messages[index] as Message;
      const reader = readers.get(message.source);
      if (!reader) throw unlisted(message.source);
      return reader(batch, index);
    };
    return {
      process: (batch) =>
        byKey(batch, {
          keyOf,
          prefetch: (keys) => Promise.all(keys.map((key) => batch.toolsFor(0).held.list(key))),
          handle: (key, index) => admit(batch.messages[index] as Message, key, settings, batch.toolsFor(index)),
        }),
    };
  },
  async expire(held, { config: settings, read }) {
    const absent = absentFrom(held, settings);
    if (settings.unpaired === 'send' || absent.length === 0) return [await joined(held, settings, read)];
    if (settings.unpaired === 'drop') return [];
    throw new MillraceError(
      'JOIN_TIMED_OUT',
      `No message with this key came from ${absent.map(quoted).join(' or ')} in time.`,
      {
        fix: 'Check the keys, raise `timeout`, or set `unpaired` to send or drop.',
      },
    );
  },
});
