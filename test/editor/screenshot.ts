// `npm run screenshot`: makes docs/editor.png from the demo, entered by the link that the server prints.
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../support/chromium.ts';
import { spawnServer } from '../support/server.ts';

/** Long enough for the counters and sparklines to have something to show. */
const RUN_MS = 35_000;

const server = await spawnServer({ args: ['--demo'] });
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1600, height: 640 }, deviceScaleFactor: 1.5 });
  let link: string | undefined;
  while (!link) {
    await sleep(100);
    link = /http\S+#\/sign-in\/\S+/.exec(server.output())?.[0];
  }
  await page.goto(link);
  await page.locator('.react-flow__node[data-id="triage"]').waitFor();
  await sleep(RUN_MS);
  await page.screenshot({ path: 'docs/editor.png' });
  console.log('Wrote docs/editor.png.');
} finally {
  await browser.close();
  await server.stop();
}
