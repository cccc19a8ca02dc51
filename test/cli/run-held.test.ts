import { expect, it } from 'vitest';
import { edges, external, ONCE } from '../flows/support.ts';
import { folderWith, millrace } from './support.ts';

const run = async (file) =>
  millrace(['run', 'n.json', '--send', 'intake=in'], {
    cwd: await folderWith({ 'n.json': file, 'in/1': '1', 'in/2': '2' }),
  });

it('ends the waits of nodes that hold messages, upstream first, and delivers the events that follow', async () => {
  const sources = [
    { from: 'intake', key: 'body' },
    { from: 'gather', key: 'body[0]' },
  ];
  const { code, stdout, stderr } = await run({
    nodes: {
      intake: external,
      pair: { type: 'join', sources, timeout: '1h' },
      slow: { type: 'throttle', rate: 1, per: '100ms' },
      gather: { type: 'batch', wait: '1h' },
      feed: { type: 'events', types: ['message.dead-lettered'] },
      brief: { type: 'map', set: { lost: 'body.data.message.body' }, keepOthers: false },
      out: external,
    },
    edges: edges('intake pair', 'intake slow', 'slow gather', 'gather pair', 'pair out', 'feed brief', 'brief out'),
  });
  expect(stdout.trim().split('\n').sort()).toEqual(['{"intake":1,"gather":[1,2]}', '{"lost":"2"}']);
  expect(stderr).toContain('No message with this key came from "gather"');
  expect(code).toBe(1);
});

it('says what was still held at a halt', async () => {
  const { code, stderr } = await run({
    nodes: {
      intake: external,
      half: { type: 'map', where: '1 / (2 - body) > 0' },
      gather: { type: 'batch', wait: '1h' },
      out: external,
    },
    edges: [{ from: 'intake', to: 'half', ...ONCE, onExhausted: 'halt' }, ...edges('half gather', 'gather out')],
  });
  expect(stderr).toContain('gather still held 1 message.');
  expect(code).toBe(1);
});
