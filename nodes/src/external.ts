import { defineNode } from '@millrace/engine/model';
import { z } from 'zod';

export const external = defineNode({
  type: 'external',
  title: 'External',
  summary: 'Lets a program outside send messages, receive them, or both, over HTTP.',
  icon: 'plug',
  category: 'exchange',
  config: z.strictObject({}),
  external: true,
});
