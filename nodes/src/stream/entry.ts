import { isUtf8 } from 'node:buffer';
import { MillraceError } from '@millrace/engine/model';
import { ANSWER_MIB } from './replies.ts';

/** Its names and values by turns. It has none if it was trimmed from the stream after it was handed out. */
export type Entry = [id: Buffer, fields: Buffer[] | null | 'too-large'];

/** The body of an entry's message, and the reason if that must be a dead letter. */
export function contentOf([id, fields]: Entry, field: string | undefined): { body: string; withheld?: Error } {
  const unreadable = (why: string, fix: string, body = ''): { body: string; withheld: Error } => ({
    body,
    withheld: new MillraceError('STREAM_ENTRY_UNREADABLE', `Entry ${id} ${why}.`, { fix }),
  });
  if (fields === null)
    return unreadable('was removed from the stream before it was stored', 'Trim only entries that have been acked.');
  if (fields === 'too-large')
    return unreadable(
      `is over ${ANSWER_MIB} MiB, or has too many fields`,
      'It is still in the stream. Send it in parts.',
    );
  const pairs = fields.flatMap((name, index) => (index % 2 ? [] : [[name, fields[index + 1] as Buffer] as const]));
  const chosen = pairs.find(([name]) => name.toString() === field)?.[1];
  const written = (encoding: BufferEncoding): string =>
    chosen?.toString(encoding) ??
    JSON.stringify(Object.fromEntries(pairs.map(([name, value]) => [name.toString(), value.toString(encoding)])));
  if ((chosen ? [chosen] : fields).every((bytes) => isUtf8(bytes))) return { body: written('utf8') };
  return unreadable(
    'is not UTF-8 text',
    'Write it as UTF-8. The dead letter has its values in Base64.',
    written('base64'),
  );
}
