import { createHash } from 'node:crypto';
import { defineNode, duration, isSpilled, type Message, unchanged } from '@millrace/engine/model';
import { z } from 'zod';
import { expression } from '../expression/expression.ts';
import { expressionProblems } from '../expression/problems.ts';
import { byKey, type KeyReader, keyReader } from './keys.ts';

const config = z.strictObject({
  key: expression.optional().meta({
    title: 'Key',
    description:
      'Messages with the same value of this expression, such as body.id, are repeats. Default: the whole body.',
  }),
  window: duration.prefault('1h').meta({
    title: 'Window',
    description: 'How long after a message passes its repeats are filtered.',
  }),
});

const digestOfBody: KeyReader = ({ messages }, index) => {
  const { body } = messages[index] as Message;
  return isSpilled(body) ? body.sha256 : createHash('sha256').update(body).digest('hex');
};

/** Keeps a key apart from the entry `cursor`, which users can see. */
const entryFor = (key: string): string => `seen:${key}`;

export const dedupe = defineNode({
  type: 'dedupe',
  title: 'Dedupe',
  summary: 'Passes on the first message with each key, and filters its repeats for a time.',
  icon: 'filter',
  starter: { window: '1h' },
  config,
  lineage: unchanged,
  check: ({ key }: z.output<typeof config>) => expressionProblems([[['key'], key]]),
  start({ key: source, window }, context) {
    const keyOf = source === undefined ? digestOfBody : keyReader(source, context);
    return {
      process: (batch) =>
        byKey(batch, {
          keyOf,
          prefetch: (keys) => batch.toolsFor(0).memory.getMany(keys.map(entryFor)),
          async handle(key, index) {
            const { memory } = batch.toolsFor(index);
            const passedAt = await memory.get(entryFor(key));
            const now = Date.now();
            if (typeof passedAt === 'number' && now - passedAt < window) return [];
            memory.set(entryFor(key), now, { ttlMs: window });
            return [batch.messages[index] as Message];
          },
        }),
    };
  },
});
