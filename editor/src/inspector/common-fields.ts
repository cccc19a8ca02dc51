import type { Schema } from '../form/schema.ts';

/** The fields that any node may have, as `commonNodeSchema` in the engine checks them. */
export const COMMON_FIELDS = {
  description: { type: 'string', description: 'A note for people.' },
  receives: { type: 'string', format: 'message-type', description: 'The type of the messages that it takes.' },
  sends: { type: 'string', format: 'message-type', description: 'The type of the messages that it sends.' },
  config: { description: 'A JSON object, which a function sees as context.config.' },
  breaker: {
    type: 'object',
    title: 'Circuit breaker',
    description: 'When to stop calling a failing target.',
    properties: {
      failures: { type: 'integer', default: 5, description: 'Outages in a row that open it.' },
      openFor: { type: 'string', format: 'duration', default: '60s', description: 'The longest wait before a probe.' },
      successes: { type: 'integer', default: 2, description: 'Probes in a row that close it.' },
    },
  },
} satisfies Record<string, Schema>;
