/** Every kind of thing that a tenant announces. docs/events.md gives the data of each. */
export const EVENT_TYPES = [
  'message.dead-lettered',
  'edge.halted',
  'edge.waiting',
  'emitter.dropped',
  'node.logged',
  'audit.recorded',
  'network.deployed',
  'network.removed',
  'state.transition',
  'pipeline.audit',
  'quality.breach',
  'slo.breach',
  'slo.recovered',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];
