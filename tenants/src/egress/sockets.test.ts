import { once } from 'node:events';
import { createServer } from 'node:net';
import { Outage } from '@millrace/engine';
import { expect, it, onTestFinished } from 'vitest';
import { Egress } from './egress.ts';
import { parseRules } from './guard.ts';

it('connects only while the rules allow it, and calls a closed port an outage', async () => {
  let connections = 0;
  const server = createServer((socket) => socket.write(`hello ${++connections}`)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const egress = new Egress(parseRules({}));
  onTestFinished(() => egress.close());
  for (const host of ['127.0.0.1', 'localhost', '127.1', '[::ffff:127.0.0.1]']) {
    await expect(egress.connect({ host, port })).rejects.toMatchObject({ code: 'EGRESS_REFUSED' });
  }
  await expect(egress.connect({ host: '', port })).rejects.toMatchObject({ code: 'BAD_ADDRESS' });

  egress.obey(parseRules({ allow: ['127.0.0.1'] }));
  const socket = await egress.connect({ host: 'localhost', port });
  expect(String(await once(socket, 'data'))).toBe('hello 1');
  server.close();
  await expect(egress.connect({ host: '127.0.0.1', port })).rejects.toBeInstanceOf(Outage);
  egress.obey(parseRules({ allow: ['127.0.0.0/8'] }));
  expect(socket.destroyed).toBe(false);
  egress.obey(parseRules({}));
  expect(socket.destroyed).toBe(true);
});
