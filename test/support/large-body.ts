import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

const CHUNK_BYTES = 1024 * 1024;

const post = (url: string, key: string, bytes: number) =>
  request(url, { method: 'POST', agent: false, headers: { authorization: `Bearer ${key}`, 'content-length': bytes } });

/** Posts `bytes` of text without ever holding it. No two of its chunks are alike. */
export async function upload(url: string, key: string, bytes: number) {
  const hash = createHash('sha256');
  const pattern = Buffer.from(randomBytes(CHUNK_BYTES / 2).toString('hex'));
  function* chunks() {
    for (let sent = 0; sent < bytes; sent += CHUNK_BYTES) {
      const chunk = Buffer.from(pattern.subarray(0, bytes - sent));
      chunk.write(`${sent}\n`);
      hash.update(chunk);
      yield chunk;
    }
  }
  const sending = post(url, key, bytes);
  const [[response]] = await Promise.all([once(sending, 'response'), pipeline(chunks, sending)]);
  const answer = JSON.stringify(await json(response));
  if (response.statusCode !== 202) throw new Error(`The server answered ${response.statusCode}: ${answer}`);
  return { bytes, sha256: hash.digest('hex') };
}

/** The answer to a request that declares `bytes` and sends none of them. */
export async function declare(url: string, key: string, bytes: number) {
  const sending = post(url, key, bytes);
  sending.flushHeaders();
  const [response]: IncomingMessage[] = await once(sending, 'response');
  const { code } = (await json(response)) as { code: string };
  sending.destroy();
  return { status: response.statusCode, code };
}

export async function digestOf(url: string, key: string) {
  const hash = createHash('sha256');
  const [response] = await once(request(url, { headers: { authorization: `Bearer ${key}` } }).end(), 'response');
  let bytes = 0;
  for await (const chunk of response) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { bytes, sha256: hash.digest('hex') };
}

/** The most memory that a process has had resident, in bytes. Linux only. */
export async function peakResident(pid: number) {
  return Number(/VmHWM:\s+(\d+) kB/.exec(await readFile(`/proc/${pid}/status`, 'utf8'))[1]) * 1024;
}
