// `npm run bench:editor`: the frame times of dragging one node among 1,000 whose counters are moving, and the first load.
import assert from 'node:assert/strict';
import type { NetworkFile } from '@millrace/engine/wire';
import type { Page } from 'playwright-core';
import { createClient } from '../../client/src/index.ts';
import { canvasOf, centreOf } from '../support/canvas.ts';
import { launchBrowser } from '../support/chromium.ts';
import { watchLoads } from '../support/loads.ts';
import { spawnServer } from '../support/server.ts';

const ROWS = 50;
const COLUMNS = 20;
const DRAG_MS = 8000;
const MOST_MS = 33;
const MOST_BYTES = 350_000;
/** Near the middle, so that it is in view at first. */
const DRAGGED = 'n25-10';

/** Rows of a timer and then nodes that pass its ticks on, so every counter keeps changing. The last drops them. */
function grid(): NetworkFile {
  const file: Required<Pick<NetworkFile, 'nodes' | 'edges'>> = { nodes: {}, edges: [] };
  for (let row = 0; row < ROWS; row++) {
    for (let column = 0; column < COLUMNS; column++) {
      const [name, next] = [`n${row}-${column}`, `n${row}-${column + 1}`];
      const isLast = column === COLUMNS - 1;
      const pass = { type: 'router', bits: [{ path: 'absent', gte: 0 }], routes: {}, otherwise: isLast ? [] : [next] };
      const node = column === 0 ? { type: 'timer', every: `${8000 + 80 * row}ms` } : pass;
      file.nodes[name] = { ...node, position: { x: 320 * column, y: 132 * row } };
      if (!isLast) file.edges.push({ from: name, to: next });
    }
  }
  return file;
}

/** The gaps between animation frames, shortest first, while the mouse drags a node round in circles. */
async function dragFrames(page: Page): Promise<number[]> {
  const node = canvasOf(page).node(DRAGGED);
  const { x, y } = await centreOf(node);
  await page.mouse.down();
  let isDone = false;
  const frames = page
    .evaluate(async (duration) => {
      const times = [await new Promise(requestAnimationFrame)];
      while (times[times.length - 1] - times[0] < duration) times.push(await new Promise(requestAnimationFrame));
      return times.slice(1).map((time, index) => time - times[index]);
    }, DRAG_MS)
    .finally(() => {
      isDone = true;
    });
  for (let step = 0; !isDone; step++) await page.mouse.move(x + 80 * Math.sin(step / 15), y + 80 * Math.cos(step / 15));
  assert.match((await node.getAttribute('class')) ?? '', /dragging/);
  await page.mouse.up();
  return (await frames).sort((a, b) => a - b);
}

const server = await spawnServer();
const browser = await launchBrowser();
try {
  const client = createClient({ url: server.url, key: server.adminKey });
  await client.tenants.create('bench');
  const network = client.tenant('bench').network('grid');
  await network.deploy(grid());
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const loaded = watchLoads(page);
  await page.goto((await client.signInLink({ tenant: 'bench', network: 'grid' })).url);
  await canvasOf(page)
    .node(DRAGGED)
    .getByText(/^[1-9]\d* in/)
    .waitFor({ timeout: 120_000 });
  const { gzippedBytes } = await loaded();
  console.log(`First load: ${Math.round(gzippedBytes / 1000)} KB gzipped`);

  const counted = async () => Object.values((await network.status()).nodes).reduce((sum, { sent }) => sum + sent, 0);
  const slowest: number[] = [];
  for (const view of ['As it opens', 'Zoomed out to all']) {
    const before = await counted();
    const frames = await dragFrames(page);
    const at = (share: number) => frames[Math.ceil(share * frames.length) - 1];
    const quick = (100 * frames.filter((ms) => ms < MOST_MS).length) / frames.length;
    const shown = (await canvasOf(page).nodes()).length;
    console.log(
      `${view}, ${shown} of ${ROWS * COLUMNS} nodes drawn, counters up by ${(await counted()) - before}:`,
      `${quick.toFixed(1)}% of ${frames.length} frames under ${MOST_MS} ms;`,
      `median ${at(0.5).toFixed(1)}, p95 ${at(0.95).toFixed(1)}, longest ${at(1).toFixed(1)} ms`,
    );
    slowest.push(at(0.95));
    await page.getByRole('button', { name: 'Fit to view' }).click();
  }
  assert(gzippedBytes < MOST_BYTES, `The first load is over ${MOST_BYTES} bytes.`);
  assert(Math.max(...slowest) < MOST_MS, `Over 5% of frames took ${MOST_MS} ms or more.`);
} finally {
  await browser.close();
  await server.stop();
}
