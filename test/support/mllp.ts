import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished } from 'vitest';

export const hl7 = (id: string | number, rest = 'PID|||42', charset = '') =>
  `MSH|^~\\&|LAB|NORTH|EHR|SOUTH|20240101||ADT^A01^ADT_A01|${id}|P|2.5${charset && `||||||${charset}`}\r${rest}\r`;

export const frame = (text: string) => `\x0b${text}\x1c\r`;

/** A sender on a bare socket, which is closed when the test ends. */
export async function sender(port: number) {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  let heard = '';
  socket.on('data', (text) => (heard += text)).on('error', () => {});
  const closed = new Promise((resolve) => socket.once('close', resolve));
  /** The MSA segments that have come so far. */
  const answers = () => [...heard.matchAll(/\r(MSA[^\r]*)\r/g)].map(([, segment]) => segment);
  const acks = async (count: number) => {
    await expect.poll(() => answers().length, { timeout: 20_000, interval: 10 }).toBeGreaterThanOrEqual(count);
    return answers();
  };
  const ask = async (text: string, encoding: BufferEncoding = 'utf8') => {
    const before = answers().length;
    socket.write(frame(text), encoding);
    return (await acks(before + 1))[before];
  };
  return { socket, closed, answers, acks, ask, heard: () => heard };
}

export async function isOpen(port: number, host = '127.0.0.1') {
  const socket = connect(port, host);
  return once(socket, 'connect')
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}

export const untilOpen = (port: number, open = true) => expect.poll(() => isOpen(port), { timeout: 20_000 }).toBe(open);
