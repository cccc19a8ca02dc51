// Usage: node scripts/build.js [TARGET…]. With no target it builds them all.
import { bundle } from './build/bundle.js';
import { clientTypes } from './build/client-types.js';

const targets = {
  'sandbox-worker': () => bundle('sandbox-worker', 'engine/src/sandbox/worker.ts'),
  cli: () => bundle('cli', 'server/src/cli/main.ts'),
  client: () => bundle('client', 'client/src/index.ts', { portable: true }),
  'client-types': clientTypes,
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(targets);

await Promise.all(
  wanted.map(async (name) => {
    try {
      if (!Object.hasOwn(targets, name)) throw new Error(`The targets are ${Object.keys(targets).join(', ')}.`);
      await targets[name]();
    } catch (error) {
      console.error(`Could not build ${name}. ${error.message}`);
      process.exitCode = 1;
    }
  }),
);
