import type { Thrown } from '../guest/host.ts';
import type { Fault } from '../protocol.ts';

/** The name under which a tenant's code appears in stacks. */
export const FILE_NAME = 'function.js';

const LONGEST_TEXT = 2000;

export const clip = (text: string, length: number = LONGEST_TEXT): string =>
  (text.length > length ? `${text.slice(0, length)}…` : text).toWellFormed();

export function lineIn(stack: unknown): number | undefined {
  const line = /[ (]function\.js:(\d{1,9})/.exec(String(stack))?.[1];
  return line === undefined ? undefined : Number(line);
}

function fixFor(detail: string): string {
  if (detail === 'ReferenceError: fetch is not defined')
    return "Use context.fetch, from the function's second argument.";
  if (/^ReferenceError: (require|process|Buffer|Intl|setTimeout|setInterval) is not/.test(detail)) {
    return "A function runs in a sandbox, without Node's globals, timers or Intl. docs/functions.md lists what it has.";
  }
  if (/read-only|not extensible|no setter/.test(detail)) {
    return 'The message and context.config cannot be changed: return a new value instead.';
  }
  if (/bigint/i.test(detail))
    return 'json() gives a bigint for an integer past 2^53: convert with Number() or BigInt().';
  return 'Correct the function, or catch the error in it.';
}

export function faultOfThrown({ code, detail, fix, request, stack }: Thrown): Fault {
  const text = clip(String(detail));
  return {
    code: typeof code === 'string' && /^[A-Z_]{1,64}$/.test(code) ? code : 'FUNCTION_THREW',
    detail: text,
    fix: typeof fix === 'string' ? clip(fix) : fixFor(text),
    line: lineIn(stack),
    request: typeof request === 'number' ? request : undefined,
  };
}
