import { byteSize, oneLine } from './terminal.ts';

const LARGE_BYTES = 8 * 2 ** 20;
const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\u001b[K';

function progressLine(label: string, done: number, total: number | undefined): string {
  if (total === undefined) return `${byteSize(done)}  ${label}`;
  const share = Math.min(done / total, 1);
  const bar = '#'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  return `[${bar}] ${Math.floor(share * 100)}% of ${byteSize(total)}  ${label}`;
}

/** Passes the chunks on. For a large body, and only on a terminal, it draws a bar meanwhile. */
export async function* withProgress(
  chunks: AsyncIterable<Uint8Array>,
  label: string,
  total?: number,
): AsyncGenerator<Uint8Array> {
  const { stderr } = process;
  let done = 0;
  let drawnAt = 0;
  try {
    for await (const chunk of chunks) {
      done += chunk.length;
      if (stderr.isTTY && (total ?? done) >= LARGE_BYTES && Date.now() - drawnAt >= REDRAW_MS) {
        stderr.write(CLEAR_LINE + oneLine(progressLine(label, done, total)).slice(0, (stderr.columns || 80) - 1));
        drawnAt = Date.now();
      }
      yield chunk;
    }
  } finally {
    if (drawnAt > 0) stderr.write(CLEAR_LINE);
  }
}
