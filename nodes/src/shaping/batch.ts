import {
  defineNode,
  duration,
  isSpilled,
  LIMITS,
  type Message,
  type MessageTools,
  type Output,
} from '@millrace/engine/model';
import { z } from 'zod';
import { expression } from '../expression/expression.ts';
import { expressionProblems } from '../expression/problems.ts';
import { parseExact } from '../shared/exact-json.ts';
import { embedded } from './embedded.ts';
import { byKey, keyReader } from './keys.ts';

const config = z.strictObject({
  count: z.int().min(1).max(LIMITS.batchMessages).default(100).meta({
    title: 'Count',
    description: 'A batch is sent when it has this many messages.',
  }),
  bytes: z.int().min(1).max(LIMITS.readableBytes).default(LIMITS.commitBytes).meta({
    title: 'Size',
    description: 'A batch is sent before its bodies come to more than this many bytes.',
  }),
  wait: duration.prefault('1s').meta({
    title: 'Longest wait',
    description: 'A batch is sent this long after its first message, however small it is.',
  }),
  key: expression.optional().meta({
    title: 'Key',
    description: 'Keeps a batch for each value of this expression, such as body.customer or group.',
  }),
  as: z.enum(['json', 'jsonl', 'lines']).default('json').meta({
    title: 'Send as',
    description: 'A JSON array, JSON Lines, or lines of any text.',
  }),
});

type BatchConfig = z.output<typeof config>;

const NOT_JSON_FIX = 'Send JSON to this node, or set `as: lines`.';

const asLine = (text: string): string => `${text.replace(/^\uFEFF/, '')}${text.endsWith('\n') ? '' : '\n'}`;

async function bundle(from: readonly Message[], { as }: BatchConfig, read: MessageTools['read']): Promise<Output> {
  const texts = await Promise.all(from.map(({ body }) => read(body)));
  const parts = as === 'lines' ? texts : texts.map(embedded);
  const whole = as === 'json' ? { body: `[${parts.join(',')}]`, type: 'json' } : { body: parts.map(asLine).join('') };
  return { ...whole, from, part: true };
}

async function admit(
  message: Message,
  key: string,
  settings: BatchConfig,
  { held, read }: MessageTools,
): Promise<Output[]> {
  // A body that could not be sent fails now, by itself, and not later with its whole batch.
  const text = await read(message.body);
  if (settings.as !== 'lines') parseExact(text, NOT_JSON_FIX);
  const outputs: Output[] = [];
  const send = async (): Promise<unknown> => outputs.push(await bundle(await held.take(key), settings, read));
  const bytes = isSpilled(message.body) ? message.body.bytes : Buffer.byteLength(text);
  const before = await held.size(key);
  if (before.messages > 0 && before.bytes + bytes > settings.bytes) await send();
  const after = await held.add(key, message, { expireAfterMs: settings.wait });
  if (after.messages >= settings.count || after.bytes >= settings.bytes) await send();
  return outputs;
}

export const batch = defineNode({
  type: 'batch',
  title: 'Batch',
  summary: 'Gathers messages into one, by count, size or time.',
  icon: 'layers',
  starter: { count: 100, wait: '1s' },
  config,
  check: ({ key }: BatchConfig) => expressionProblems([[['key'], key]]),
  start(settings, context) {
    const keyOf = settings.key === undefined ? (): string => '' : keyReader(settings.key, context);
    return {
      process: (given) =>
        byKey(given, {
          keyOf,
          prefetch: (keys) => Promise.all(keys.map((key) => given.toolsFor(0).held.size(key))),
          handle: (key, index) => admit(given.messages[index] as Message, key, settings, given.toolsFor(index)),
        }),
    };
  },
  expire: async (held, { config: settings, read }) => [await bundle(held, settings, read)],
});
