import type { Command } from 'commander';
import { labelOf } from '../files.ts';
import { examples } from '../flags.ts';
import { report } from '../report.ts';
import { counted, print } from '../terminal.ts';

async function validate(paths: string[]): Promise<void> {
  const { readNetwork } = await import('../network-file.ts');
  for (const path of paths) {
    try {
      const { nodes, edges = [] } = await readNetwork(path);
      const size = `${counted(Object.keys(nodes).length, 'node')} and ${counted(edges.length, 'edge')}`;
      await print(`${labelOf(path)} is valid: ${size}.`);
    } catch (error) {
      report(error);
      process.exitCode = 1;
    }
  }
}

export function registerValidate(program: Command): void {
  program
    .command('validate')
    .description('Check network files, and report every fault. Needs no server.')
    .argument('<file...>', 'a network in YAML or JSON, or - for standard input')
    .addHelpText('after', examples('millrace validate orders.yaml'))
    .action(validate);
}
