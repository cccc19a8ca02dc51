import { MillraceError, Outage } from '../model/errors.ts';
import { countBulk } from '../store/bulk.ts';
import type { Store } from '../store/store.ts';

const COUNT_EVERY_BYTES = 4 * 1024 ** 2;
/** A node's input counts until its output is committed, so a tenant held to its quota there could never drain. */
const DRAINING_ALLOWANCE = 2;

const overQuota = (limit: number): MillraceError =>
  new MillraceError('BULK_OVER_QUOTA', `The body is larger than the tenant's whole bulk quota of ${limit} bytes.`, {
    kind: 'too-large',
    fix: 'Send it in parts, or have the operator raise bulkBytes.',
  });

const quotaFull = (): Outage =>
  new Outage('BULK_QUOTA_FULL', "The tenant's large messages fill its bulk quota.", {
    kind: 'full',
    fix: 'Let the backlog drain, delete dead letters, or have the operator raise bulkBytes.',
    retryAfterMs: 5000,
  });

/** Passes a file's bytes on, and fails before the file is whole if the tenant's quota has no room for them. */
export async function* withinQuota(
  store: Store,
  file: { id: string; draining: boolean },
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const limit = store.tenant.quota.bulkBytes * (file.draining ? DRAINING_ALLOWANCE : 1);
  let bytes = 0;
  let counted = 0;
  const count = async (): Promise<void> => {
    if (bytes > limit) throw overQuota(store.tenant.quota.bulkBytes);
    if (!(await countBulk(store, file.id, bytes, limit))) throw quotaFull();
    counted = bytes;
  };
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes - counted >= COUNT_EVERY_BYTES) await count();
    yield chunk;
  }
  await count();
}
