import { Command } from 'commander';
import { registerStart } from './start.ts';

const program = new Command('millrace');
registerStart(program);

try {
  await program.parseAsync();
} catch (error) {
  const { message, fix } = error as Error & { fix?: string };
  console.error(fix ? `${message}\n${fix}` : message);
  process.exit(1);
}
