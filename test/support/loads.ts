import { gzipSync } from 'node:zlib';
import type { Page, Response } from 'playwright-core';

/** From now on, notes the files that a page loads. The returned function totals them. API calls are not files. */
export function watchLoads(page: Page) {
  const files: Response[] = [];
  page.on('response', (response) => {
    if (!response.url().includes('/v1/')) files.push(response);
  });
  return async () => {
    const sizes = await Promise.all(files.map(async (file) => gzipSync(await file.body()).length));
    return { urls: files.map((file) => file.url()), gzippedBytes: sizes.reduce((sum, size) => sum + size, 0) };
  };
}
