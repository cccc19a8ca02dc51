#!/usr/bin/env node
import { existsSync } from 'node:fs';

const cli = new URL('../dist/cli.js', import.meta.url);

if (existsSync(cli)) {
  await import(cli.href);
} else {
  console.error('This copy of Millrace has not been built.\nRun `npm ci && npm run build` in its folder.');
  process.exitCode = 1;
}
