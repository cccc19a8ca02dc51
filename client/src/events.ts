import type { NetworkStatus } from '@millrace/engine/wire';
import { MillraceError } from './errors.ts';
import type { Http } from './http.ts';

/** Events come twice a second, so a stream that is silent for this long has been lost on the way. */
const SILENCE_MS = 10_000;
const EVENT = /^event: (.+)\ndata: (.+)$/;

async function nextText(reader: ReadableStreamDefaultReader<string>): Promise<string> {
  const timer = setTimeout(() => reader.cancel().catch(() => undefined), SILENCE_MS);
  const { value } = await reader.read().finally(() => clearTimeout(timer));
  if (value === undefined) throw new Error('the stream of events ended');
  return value;
}

/** Not `EventSource`, which can neither send a key nor tell why it was refused. */
export async function* statusEvents(http: Http, target: string, signal?: AbortSignal): AsyncGenerator<NetworkStatus> {
  let reader: ReadableStreamDefaultReader<string> | undefined;
  const hangUp = (): void => void reader?.cancel().catch(() => undefined);
  signal?.addEventListener('abort', hangUp);
  try {
    const { body } = await http.request('GET', target, { signal }, (response) => response);
    reader = (body as NonNullable<typeof body>).pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ''; !signal?.aborted; ) {
      const events = (rest + (await nextText(reader))).split('\n\n');
      rest = events.pop() ?? '';
      for (const event of events) {
        const [, name, data = ''] = EVENT.exec(event) ?? [];
        if (name === 'problem') throw new MillraceError(JSON.parse(data));
        if (name === 'status' && !signal?.aborted) yield JSON.parse(data);
      }
    }
  } catch (error) {
    if (!signal?.aborted) throw error instanceof MillraceError ? error : http.unreachable(error);
  } finally {
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}
