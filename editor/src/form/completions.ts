import type { CompletionContext, CompletionResult } from '@codemirror/autocomplete';

/** What a function sees, by owner. Each member has its signature, if it is a method, and its meaning. */
const MEMBERS: Record<string, Record<string, string>> = {
  message: {
    body: 'The text, up to 16 MiB.',
    'json()': 'The body parsed, without rounding long numbers.',
    'lines()': "An async iterable of the body's lines, at any size.",
    bytes: "The body's size in UTF-8.",
    id: 'The same on every attempt, so it serves as an idempotency key.',
    trackingId: 'Stays with the message across nodes.',
    type: 'Its message type.',
    source: 'The node that it came from.',
    group: 'As the sender gave it.',
    attributes: 'As the sender gave them.',
    attempt: 'From 1.',
  },
  context: {
    tenant: "The tenant's name.",
    network: "The network's name.",
    node: "This node's name.",
    config: "This node's config, frozen.",
    'log(…)': "Writes to the node's log.",
    table: "The tenant's key-value store.",
    'fetch(url, options)': "An HTTP call under the tenant's egress rules. Await it.",
    'secret(name)': 'The value of secret://name, which logs and errors hide. Await it.',
    'write(chunks)': 'Stores an iterable of strings as one large output. Return it.',
  },
  table: {
    'get(key)': 'A JSON value, or undefined. Await it.',
    'set(key, value, { ttl })': 'Stores a JSON value when the message commits.',
    'increment(key, by, { ttl })': 'Adds to a number, and gives the sum.',
    'delete(key)': 'Removes a key.',
  },
  log: { 'debug(…)': 'Logs a detail.', 'warn(…)': 'Logs a warning.', 'error(…)': 'Logs an error.' },
};

export function completeMembers(context: CompletionContext): CompletionResult | null {
  const [, owner = '', typed = ''] = /^(\w+)\??\.(\w*)$/.exec(context.matchBefore(/\w+\??\.\w*/)?.text ?? '') ?? [];
  if (!Object.hasOwn(MEMBERS, owner)) return null;
  return {
    from: context.pos - typed.length,
    validFor: /^\w*$/,
    options: Object.entries(MEMBERS[owner] ?? {}).map(([signature, info]) => {
      const [label = '', detail] = signature.split(/(?=\()/);
      return { label, detail, info };
    }),
  };
}
