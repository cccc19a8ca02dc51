import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { AnswerTooLarge, Refusal, Replies } from './replies.ts';

const byteByByte = (text: string) => new Replies(Readable.from([...Buffer.from(text)].map((byte) => Buffer.of(byte))));

it('reads answers however they are cut, and goes on after a refusal', async () => {
  const replies = byteByByte('*3\r\n$4\r\né\r\n\r\n*-1\r\n*1\r\n:7\r\n-ERR no\r\n+OK\r\n$5\r\nab');
  expect(await replies.next()).toEqual([Buffer.from('é\r\n'), null, [7]]);
  await expect(replies.next()).rejects.toBeInstanceOf(Refusal);
  expect(await replies.next()).toEqual(Buffer.from('OK'));
  await expect(replies.next()).rejects.toThrow('closed');
});

it('believes no length, and no server that is not Redis', async () => {
  for (const text of ['*30000000\r\n', '*150000\r\n*150000\r\n', '$999999999999\r\n'])
    await expect(byteByByte(text).next()).rejects.toBeInstanceOf(AnswerTooLarge);
  for (const text of ['HTTP/1.1 400 Bad Request\r\n', '*1\r\n'.repeat(20), '$-5\r\n', 'x'.repeat(5000)])
    await expect(byteByByte(text).next()).rejects.toThrow('not that of a Redis server');
});
