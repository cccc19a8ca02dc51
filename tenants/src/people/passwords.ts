import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { MillraceError } from '@millrace/engine';

export const PASSWORD_LENGTH = { min: 12, max: 256 } as const;

/** 32 MiB a hash. Each stored hash names its own cost, so this can rise. */
const COST = { N: 2 ** 15, r: 8, p: 3 } as const;
const HASH_BYTES = 32;
const MAX_WAITING = 32;

export interface PasswordHash {
  readonly scrypt: { readonly N: number; readonly r: number; readonly p: number };
  /** Base64, as is `hash`. */
  readonly salt: string;
  readonly hash: string;
}

/** Stands in for an account that does not exist, so that a refusal takes as long either way. */
const NOBODY: PasswordHash = { scrypt: COST, salt: '', hash: Buffer.alloc(HASH_BYTES).toString('base64') };

/** One keyboard writes "é" as one character, and another as two. */
const normal = (password: string): string => password.normalize('NFKC');

export function checkNewPassword(password: string): void {
  const { length } = [...password];
  if (length >= PASSWORD_LENGTH.min && length <= PASSWORD_LENGTH.max) return;
  throw new MillraceError(
    'BAD_PASSWORD',
    `A password has ${PASSWORD_LENGTH.min} to ${PASSWORD_LENGTH.max} characters.`,
    {
      fix: 'Use a few unrelated words, or a password manager.',
    },
  );
}

/** Hashes one password at a time, so that strangers cannot take the threads that files and DNS also need. */
export class Passwords {
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  async hash(password: string): Promise<PasswordHash> {
    const recipe = { scrypt: COST, salt: randomBytes(16).toString('base64') };
    return { ...recipe, hash: (await this.#derive(password, recipe)).toString('base64') };
  }

  async matches(password: string, stored: PasswordHash = NOBODY): Promise<boolean> {
    return timingSafeEqual(await this.#derive(password, stored), Buffer.from(stored.hash, 'base64'));
  }

  #derive(password: string, recipe: Omit<PasswordHash, 'hash'>): Promise<Buffer> {
    if (this.#waiting >= MAX_WAITING) {
      throw new MillraceError('SIGN_IN_BUSY', 'The server has too many passwords to check.', {
        kind: 'full',
        retryAfterMs: 5000,
        fix: 'Try again in a few seconds.',
      });
    }
    this.#waiting++;
    const salt = Buffer.from(recipe.salt, 'base64');
    const options = { ...recipe.scrypt, maxmem: 256 * recipe.scrypt.N * recipe.scrypt.r };
    const derived = this.#last.then(
      () =>
        new Promise<Buffer>((resolve, reject) =>
          scrypt(normal(password), salt, HASH_BYTES, options, (error, hash) => (error ? reject(error) : resolve(hash))),
        ),
    );
    this.#last = derived.catch(() => undefined).then(() => this.#waiting--);
    return derived;
  }
}
