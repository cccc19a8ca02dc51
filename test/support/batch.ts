import { LIMITS } from '@millrace/engine/model';

/** A body that has spilled, for `batchOf`. */
export const spilled = (text) => ({ id: 'bulk', bytes: Buffer.byteLength(text), sha256: '', text });

/** A batch for calling a node or the sandbox without an engine. Its table and its bulk storage are in memory. */
export function batchOf(bodies, overrides = {}, fields = {}) {
  const stored = new Map();
  const logs = [];
  const reads = [];
  const tools = {
    table: {
      get: async (key) => stored.get(key)?.json,
      set: async (key, json, options) => void stored.set(key, { json, ttlMs: options?.ttlMs }),
      delete: async (key) => void stored.delete(key),
      async increment(key, by) {
        const sum = Number(stored.get(key)?.json ?? 0) + by;
        stored.set(key, { json: String(sum) });
        return sum;
      },
    },
    log: (level, text) => logs.push(`${level}: ${text}`),
    async read(body) {
      reads.push(body);
      return body.text ?? body;
    },
    async *stream(body, from = 0) {
      const bytes = Buffer.from(body.text ?? body).subarray(from);
      for (let start = 0; start < bytes.length; start += 65_537) yield bytes.subarray(start, start + 65_537);
    },
    async write(chunks) {
      const parts = [];
      for await (const chunk of chunks) parts.push(chunk);
      const bytes = Buffer.concat(parts);
      return bytes.length > LIMITS.inlineBytes ? spilled(bytes.toString()) : bytes.toString();
    },
    ...overrides,
  };
  const common = { parents: [], source: 'in', type: 'text', group: null, attributes: {}, hops: 0, attempt: 1 };
  const messages = bodies.map((body, index) => ({
    id: `m${index}`,
    trackingId: `t${index}`,
    ...common,
    ...fields,
    body,
  }));
  return { messages, toolsFor: () => tools, stored, logs, reads };
}

/** Calls again after each early stop, as the engine does, until the end of the batch or a fault. */
export async function drainBatch(call, batch) {
  const results = [];
  while (results.length < batch.messages.length) {
    const outcome = await call({ ...batch, messages: batch.messages.slice(results.length) });
    results.push(...outcome.results);
    if (outcome.error) return { results, error: outcome.error };
  }
  return { results };
}
