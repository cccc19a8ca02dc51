import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { parseNetworkFile } from '@millrace/engine';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { example } from '../cli/support.ts';
import { LOOPBACK, service } from '../faults/support.ts';
import { redis, server } from '../host/support.ts';
import { chain, createTenant, ok, processor } from '../support/fixtures.ts';
import { sftpPlace } from './support/file-places.ts';
import { startPostgres } from './support/postgres.ts';

const WEATHER = new URL('../../../shared/data/weather/weather.csv', import.meta.url);
const STEPS = ['extract', 'clean', 'gather', 'aggregate', 'csv', 'upload'];

/** A relay to Redis that can keep one command from arriving. `isIt` is given the latest bytes that were sent. */
async function trapFor(url) {
  let trap: { isIt(text: string): boolean; sprung(): void } | undefined;
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
    let tail = '';
    let stopped = false;
    near.on('data', (chunk) => {
      const text = tail + chunk.toString('latin1');
      tail = text.slice(-40);
      if (!stopped && trap?.isIt(text)) {
        stopped = true;
        trap.sprung();
        trap = undefined;
      }
      if (!stopped) far.write(chunk);
    });
    far.on('error', () => near.destroy()).pipe(near);
    near.on('error', () => {}).on('close', () => far.destroy());
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => void relay.close());
  return {
    url: url.replace(/:\d+/, `:${relay.address().port}`),
    catches: (isIt) => new Promise((sprung) => (trap = { isIt, sprung })),
  };
}

describe.skipIf(!existsSync(WEATHER))('the nightly example, on the weather data', () => {
  let [database, sftp, rows] = [];
  beforeAll(async () => {
    [database, sftp] = await Promise.all([startPostgres(), sftpPlace()]);
    rows = readFileSync(WEATHER, 'utf8')
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.split(','));
    await database.sql(`CREATE TABLE weather (location text, date date, precipitation numeric, temp_max numeric,
        temp_min numeric, wind numeric, weather text, PRIMARY KEY (date, location));
      INSERT INTO weather VALUES ${rows.map((row) => `('${row.join("','")}')`)}`);
  });
  afterAll(() => Promise.all([database?.stop(), sftp?.stop()]));

  /** What PostgreSQL itself makes of the table. */
  async function expectReport(folder) {
    const sums = await database.sql(`SELECT location, to_char(date, 'YYYY-MM'), count(*), round(sum(precipitation), 1),
      max(temp_max)::float8 FROM weather GROUP BY 1, 2 ORDER BY 2, 1`);
    expect(sums).toHaveLength(96);
    const names = await sftp.names(folder);
    expect(names).toHaveLength(1);
    const lines = ['location,month,days,rain,high', ...sums.map((sum) => sum.join())];
    expect((await sftp.get(join(folder, names[0]))).toString()).toBe(`${lines.join('\n')}\n`);
  }

  async function deployed(host, folder, change = () => {}) {
    const file = parseNetworkFile(readFileSync(example('nightly.yaml'), 'utf8')).value;
    const { steps } = file.nodes.report;
    Object.assign(steps.extract, database.settings);
    Object.assign(steps.upload, sftp.settings(folder), { retry: { attempts: 1 } });
    change(steps);
    const tenant = await createTenant(host);
    const network = await tenant.deploy(file);
    // The real clock must not add a run.
    await ok(network.post('/nodes/clock/pause'));
    const run = async () => (await ok(network.get('/nodes/report/runs'))).items[0];
    return {
      tenant,
      start: () => ok(network.post('/nodes/report/backfill', { from: '2016-01-01', to: '2016-01-01' })),
      act: async (action) => ok(tenant.post(`/hub/runs/${(await run()).id}/${action}`)),
      reaches: async (wanted) => {
        await expect.poll(run, { timeout: 40_000 }).toMatchObject(wanted);
        return (await run()).steps;
      },
    };
  }

  async function expectEachCompletedOnce(tenant) {
    const completed = async () =>
      (await ok(tenant.get('/hub/metrics?name=step.sent'))).items.map(({ stage, value }) => [stage, value]);
    const sent = [rows.length, rows.length, 1, 1, 1, 0];
    await expect.poll(completed).toEqual(STEPS.map((name, index) => [name, sent[index]]));
  }

  it('gives the same file when it is killed in each step in turn', { timeout: 180_000 }, async () => {
    const trap = await trapFor((await redis()).url);
    const host = await server({ redis: trap.url, allowEgress: LOOPBACK });
    await sftp.put('killed/.keep', '');
    await rm(join(sftp.root, 'killed/.keep'));
    const job = await deployed(host, 'killed');
    const seen = new Set();
    // The commit of a step's nth segment, for a step that has not been caught yet.
    const checkpoint = (nth) => (text) => {
      const step = new RegExp(`"field":"(\\w+):${nth}"`).exec(text)?.[1];
      return step !== undefined && seen.size < seen.add(step).size;
    };
    const written = (text) =>
      text.includes('"runs":[{') && readdirSync(join(sftp.root, 'killed')).some((name) => /^weather-.*csv$/.test(name));
    // The poller has committed two pages of six. The others have done their work, and committed none of it.
    for (const [index, isIt] of [checkpoint(2), ...Array(4).fill(checkpoint(0)), written].entries()) {
      const caught = trap.catches(isIt);
      await (index === 0 ? job.start() : host.restart());
      await caught;
      await host.kill();
    }
    await host.restart();
    const steps = await job.reaches({ state: 'COMPLETED' });
    expect(steps.map(({ name, attempts }) => [name, attempts])).toEqual(STEPS.map((name) => [name, 2]));
    await expectEachCompletedOnce(job.tenant);
    await expectReport('killed');
  });

  it('runs each step to success once, through a failure, a resume, a later failure and another resume', async () => {
    const { url, calls } = await service(() => calls.length > 1);
    await sftp.put('resumed/report.csv', 'In the way.');
    const job = await deployed(await server({ allowEgress: LOOPBACK }), 'resumed', ({ aggregate, upload }) => {
      const asks = `async function (message, { fetch }) { if (!(await (await fetch('${url}/ready')).json())) throw new Error('Not yet.');`;
      Object.assign(aggregate, { code: aggregate.code.replace('function (message) {', asks), retry: { attempts: 1 } });
      upload.fileName = 'report.csv';
    });
    await job.start();
    await job.reaches({ state: 'FAILED', failedStep: 'aggregate' });
    await job.act('resume');
    await job.reaches({ state: 'FAILED', failedStep: 'upload', error: { code: 'FILE_EXISTS' } });
    await rm(join(sftp.root, 'resumed/report.csv'));
    await job.act('resume');
    const steps = await job.reaches({ state: 'COMPLETED' });
    expect([steps.map(({ attempts }) => attempts), calls.length]).toEqual([[1, 1, 1, 2, 1, 2], 2]);
    await expectEachCompletedOnce(job.tenant);
    await expectReport('resumed');
  });

  it('polls the corrected rows when a run that failed its check is restarted', async () => {
    const setRain = (rain) =>
      database.sql(`UPDATE weather SET precipitation = ${rain} WHERE date = '2012-01-01' AND location = 'Seattle'`);
    await setRain(-1);
    const job = await deployed(await server({ allowEgress: LOOPBACK }), 'restarted');
    await job.start();
    await job.reaches({ state: 'FAILED', failedStep: 'clean', error: { code: 'QUALITY_CHECK_FAILED' } });
    expect(await sftp.names('restarted')).toEqual([]);
    await setRain(0);
    await job.act('restart');
    await job.reaches({ state: 'COMPLETED' });
    await expectReport('restarted');
  });
});

it('writes the rows ahead of a bad one once, however often the step is tried', async () => {
  const database = await startPostgres();
  onTestFinished(() => database.stop());
  await database.sql('CREATE TABLE loaded (n int)');
  const load = { type: 'sql-write', ...database.settings, table: 'loaded', retry: { attempts: 3, delay: '10ms' } };
  const rows = processor(`export default () => ['{"n":1}', '{"n":2}', 'not JSON']`);
  const tenant = await createTenant(await server({ allowEgress: LOOPBACK }));
  const network = await tenant.deploy(
    chain({ type: 'pipeline', steps: { rows, load: { ...load, dependsOn: ['rows'] } } }),
  );
  await network.send('go');
  const run = async () => (await ok(network.get('/nodes/step1/runs'))).items[0];
  await expect.poll(run).toMatchObject({ state: 'FAILED', failedStep: 'load' });
  expect((await database.sql('SELECT n FROM loaded ORDER BY n')).join()).toBe('1,2');
  expect((await run()).steps[1]).toMatchObject({ attempts: 3, received: 2 });
});
