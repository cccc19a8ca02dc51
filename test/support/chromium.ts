import { chromium } from 'playwright-core';
import { findTool } from '../../scripts/tools.js';

export function launchBrowser() {
  const executablePath = findTool('chromium');
  if (!executablePath) throw new Error('Chromium is not installed. Run: node scripts/bootstrap.js chromium');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
