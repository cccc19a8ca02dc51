import { isUtf8 } from 'node:buffer';
import { type DeployOptions, MillraceError } from '@millrace/engine';
import type { Request } from 'express';

/** A header's bytes as UTF-8, so that a group or a key means the same in a header as in a batch. */
export function headerText(request: Request, name: string): string | undefined {
  const value = request.get(name);
  if (value === undefined) return undefined;
  const bytes = Buffer.from(value, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  throw new MillraceError('MALFORMED_HEADER', `The ${name} header is not valid UTF-8.`, {
    kind: 'malformed',
    fix: 'Send its UTF-8 bytes, or send the message in a batch, where it is JSON.',
  });
}

export const charsetOf = (request: Request): string | undefined =>
  /;\s*charset\s*=\s*"?([^\s";]+)/i.exec(request.headers['content-type'] ?? '')?.[1];

export const etagOf = (version: number): string => `"${version}"`;

/** The version that a write is conditional on. A shell strips an ETag's quotes, and a proxy may mark it weak. */
export function requiredVersion(request: Request): DeployOptions['ifVersion'] {
  const tag = request.headers['if-match'];
  if (tag === undefined) return request.headers['if-none-match'] === '*' ? 0 : undefined;
  if (tag === '*') return 'any';
  const version = /^(?:W\/)?("?)(\d{1,15})\1$/.exec(tag)?.[2];
  if (version !== undefined) return Number(version);
  throw new MillraceError('UNKNOWN_ETAG', 'If-Match is not the ETag of any version.', {
    kind: 'stale',
    fix: 'Send the one ETag that reading it gave, such as "3".',
  });
}
