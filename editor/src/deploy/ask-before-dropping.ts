import { failedWith } from '../state/session.ts';
import { confirm } from '../ui/dialog.tsx';

/** Makes a change. If the server refuses because it would drop messages, asks first. Undefined when the answer is no. */
export async function askBeforeDropping<Result>(
  change: (discard: boolean) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await change(false);
  } catch (error) {
    if (!failedWith(error, 409) || error.code !== 'BACKLOG_WOULD_BE_LOST') throw error;
    const body = `${error.message} They cannot be brought back.`;
    const agreed = await confirm({ title: 'Drop these messages?', body, action: 'Drop messages', danger: true });
    return agreed ? change(true) : undefined;
  }
}
