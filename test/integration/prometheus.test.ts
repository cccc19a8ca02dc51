import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { findTool } from '../../scripts/tools.js';
import { apiAt, chain, createTenant, it, ok } from '../support/fixtures.ts';

const promtool = findTool('promtool') ?? 'promtool';

it('passes promtool, and shows each key only what it may read', async ({ server, tenant, deploy }) => {
  const other = await createTenant(server);
  await other.deploy(chain(), 'theirs');
  await (await deploy({ ...chain(), slo: 'standard' })).send('a', 'b');
  const scrape = (key?: string) => apiAt(server.url, key).get('/metrics');
  const reader = await ok(tenant.post('/keys', { role: 'read_only' }));
  const [own, all] = await Promise.all([scrape(reader.key), scrape(server.adminKey)]);

  for (const { text: input, headers } of [own, all]) {
    expect(headers.get('content-type')).toContain('version=0.0.4');
    const { error, status, stdout, stderr } = spawnSync(promtool, ['check', 'metrics'], { input, encoding: 'utf8' });
    expect({ error, status, said: stdout + stderr }).toEqual({ status: 0, said: '' });
    expect(input).toContain(`_backlog_messages{tenant="${tenant.name}",network="main",from="intake",to="out"} 2\n`);
    expect(input).toContain(`millrace_slo_breached{tenant="${tenant.name}",network="main",profile="standard"}`);
  }
  for (const part of [other.name, 'theirs', 'process_']) {
    expect([own.text.includes(part), all.text.includes(part)]).toEqual([false, true]);
  }
  expect((await scrape()).status).toBe(401);
});
