import type { Command } from 'commander';
import { examples } from '../flags.ts';
import { libraryOption } from '../library.ts';
import type { TestFlags } from '../test.ts';

export function registerTest(program: Command): void {
  program
    .command('test')
    .description('Run the tests in network files. Needs no server, and reaches nothing outside.')
    .argument('<file...>', 'a network, as YAML or JSON')
    .option('--only <name>', 'run the one test with this name')
    .addOption(libraryOption())
    .addHelpText('after', examples('millrace test orders.yaml', 'millrace test networks/*.yaml'))
    .action(async (paths: string[], flags: TestFlags) => (await import('../test.ts')).test(paths, flags));
}
