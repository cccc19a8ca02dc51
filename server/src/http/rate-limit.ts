import { MillraceError, type Tenant } from '@millrace/engine';

/** Each tenant's `requestsPerSecond` on this server. A second's worth may come at once. */
export class RateLimit {
  readonly #buckets = new Map<string, { left: number; at: number }>();

  /** Counts one request, or refuses it. */
  count({ id, quota: { requestsPerSecond: rate } }: Pick<Tenant, 'id' | 'quota'>, now = performance.now()): void {
    if (rate === 0) return;
    const bucket = this.#buckets.get(id);
    const left = bucket ? Math.min(rate, bucket.left + ((now - bucket.at) * rate) / 1000) : rate;
    if (left < 1) {
      throw new MillraceError('RATE_LIMITED', `The tenant is over its quota of ${rate} requests a second.`, {
        kind: 'full',
        fix: 'Nothing was done. Wait a second, send messages in batches, or have the operator raise requestsPerSecond.',
        retryAfterMs: 1000,
      });
    }
    this.#buckets.set(id, { left: left - 1, at: now });
  }
}
