import { randomBytes } from 'node:crypto';
import { type Cipher, MillraceError } from '@millrace/engine';
import { createCipher, KEY_BYTES } from './cipher.ts';
import type { Store } from './store/store.ts';

/** Wraps the tenants' keys. It is never stored in Redis. */
export class MasterKey {
  readonly #cipher: Cipher;

  constructor(base64: string) {
    if (!/^[\w+/-]{43}=?$/.test(base64.trim())) {
      throw new MillraceError('BAD_MASTER_KEY', 'The master key is not 32 bytes in Base64.', {
        fix: 'Set MILLRACE_MASTER_KEY to the output of `openssl rand -base64 32`.',
      });
    }
    this.#cipher = createCipher(Buffer.from(base64.trim(), 'base64'));
  }

  /** The first server on a Redis leaves its key's fingerprint there, and every later one must match it. */
  async claim(store: Store): Promise<void> {
    const fingerprint = this.#cipher.digest('master key');
    const master = await store.claimMaster({ format: 1, fingerprint });
    if (master.fingerprint !== fingerprint) {
      throw new MillraceError('WRONG_MASTER_KEY', 'The data in this Redis was encrypted under another master key.', {
        fix: 'Set MILLRACE_MASTER_KEY to the key that it was first used with, or use that data folder, or an empty Redis.',
      });
    }
  }

  /** A new key that unwraps only for this tenant. */
  newWrappedKey(tenantId: string): string {
    return this.#cipher.seal(randomBytes(KEY_BYTES), `tenant:${tenantId}`).toString('base64');
  }

  unwrap(tenantId: string, wrappedKey: string): Cipher {
    return createCipher(this.#cipher.open(Buffer.from(wrappedKey, 'base64'), `tenant:${tenantId}`));
  }
}
