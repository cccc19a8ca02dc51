import { duration, type NodeProblem, type Sandbox } from '@millrace/engine/model';
import { z } from 'zod';

const LONGEST_TIMEOUT_MS = 3_600_000;

/** The fields that go with `code`, in every node that has it. */
export const functionFields = {
  file: z.string().optional().meta({
    title: 'File',
    description: 'In place of code: a file that the command line bundles, with its npm imports.',
  }),
  timeout: duration
    .refine((ms) => ms > 0 && ms <= LONGEST_TIMEOUT_MS, {
      error: 'A timeout must be from 1ms to 1h.',
      params: { fix: 'Write one in that range, such as 30s.' },
    })
    .prefault('5s')
    .meta({ title: 'Timeout', description: 'How long the function may take over one message.' }),
};

export async function codeProblems(fields: { code?: string; file?: string }, sandbox: Sandbox): Promise<NodeProblem[]> {
  if (fields.file !== undefined) {
    const detail = 'Only the command line can read `file`, which it turns into `code`.';
    return [{ path: ['file'], detail, fix: 'Deploy with `millrace deploy`, or put the code itself in `code`.' }];
  }
  const fault = fields.code === undefined ? undefined : await sandbox.check(fields.code);
  return fault ? [{ path: ['code'], detail: fault.detail, fix: fault.fix, codeLine: fault.line }] : [];
}
