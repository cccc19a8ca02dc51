import { defineNode, EVENT_TYPES } from '@millrace/engine/model';
import { z } from 'zod';

export const events = defineNode({
  type: 'events',
  title: 'Events',
  summary: "Sends the tenant's dead letters, alerts, logs, audit records or changes as messages.",
  icon: 'bell',
  category: 'source',
  starter: { types: ['message.dead-lettered'] },
  config: z.strictObject({
    types: z.array(z.enum(EVENT_TYPES)).min(1).meta({
      title: 'Event types',
      description: "What to send, from all of the tenant's networks. Only an admin may deploy audit.recorded.",
    }),
  }),
  sends: 'json',
  events: ({ types }) => [...new Set(types)],
});
