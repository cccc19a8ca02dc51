import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  type KeyObject,
  randomBytes,
} from 'node:crypto';
import type { Cipher } from '@millrace/engine';

export const KEY_BYTES = 32;
const FORMAT = 1;
const SALT_BYTES = 16;
const HEADER_BYTES = 1 + SALT_BYTES;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const DIGEST_BYTES = 18;

const derive = (key: KeyObject | Uint8Array, from: Uint8Array): Buffer =>
  createHmac('sha256', key).update(from).digest();

/** UTF-8 would turn every lone surrogate into the same bytes. */
const exactBytes = (text: string): Buffer => Buffer.from(text, 'utf16le');

/**
 * AES-256-GCM. A sealed value is a format byte, a random salt, the ciphertext and the tag. One GCM key is good for only
 * 2^32 random nonces, so every seal has a key of its own, derived from its 128-bit salt, and servers share no counter.
 */
export function createCipher(key: Uint8Array): Cipher {
  const sealKey = createSecretKey(derive(key, Buffer.from('seal')));
  const digestKey = createSecretKey(derive(key, Buffer.from('digest')));
  const parametersOf = (header: Uint8Array): ['aes-256-gcm', Buffer, Uint8Array] => [
    'aes-256-gcm',
    derive(sealKey, header),
    header.subarray(-NONCE_BYTES),
  ];
  return {
    overhead: HEADER_BYTES + TAG_BYTES,

    seal(plain: Uint8Array, context = ''): Buffer {
      const header = randomBytes(HEADER_BYTES).fill(FORMAT, 0, 1);
      const cipher = createCipheriv(...parametersOf(header)).setAAD(exactBytes(context));
      return Buffer.concat([header, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    },

    open(sealed: Uint8Array, context = ''): Buffer {
      if (sealed[0] !== FORMAT || sealed.length < HEADER_BYTES + TAG_BYTES) {
        throw new Error('The sealed value is cut short, or has an unknown format.');
      }
      const decipher = createDecipheriv(...parametersOf(sealed.subarray(0, HEADER_BYTES)), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(exactBytes(context)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const plain = decipher.update(sealed.subarray(HEADER_BYTES, -TAG_BYTES));
      decipher.final();
      return plain;
    },

    digest: (text: string): string => derive(digestKey, exactBytes(text)).toString('base64url', 0, DIGEST_BYTES),
  };
}
