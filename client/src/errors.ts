import type { Problem, ProblemDetails } from '@millrace/engine/wire';

/** A refusal by the server, or a failure to get its answer. */
export class MillraceError extends Error {
  override readonly name: string = 'MillraceError';
  /** The HTTP status, or 0 when the server gave none. */
  readonly status: number;
  readonly code: string;
  readonly fix: string;
  /** Every fault, where there can be several. */
  readonly errors: readonly Problem[];
  readonly retryAfterMs?: number;

  constructor(problem: ProblemDetails, options: { retryAfterMs?: number; cause?: unknown } = {}) {
    super(problem.detail, { cause: options.cause });
    this.status = problem.status;
    this.code = problem.code;
    this.fix = problem.fix;
    this.errors = problem.errors ?? [];
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** Throw this from a handler when something that it needs is down. The message keeps its place and its attempts. */
export class Outage extends Error {
  override readonly name: string = 'Outage';
  /** Wait at least this long before the next try. */
  readonly retryAfterMs?: number;

  constructor(detail: string, options: { retryAfterMs?: number; cause?: unknown } = {}) {
    super(detail, { cause: options.cause });
    this.retryAfterMs = options.retryAfterMs;
  }
}

export const localError = (code: string, detail: string, fix: string, cause?: unknown): MillraceError =>
  new MillraceError({ status: 0, code, detail, fix }, { cause });

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasStatus = (error: unknown, ...statuses: number[]): error is MillraceError =>
  error instanceof MillraceError && statuses.includes(error.status);

/** The same request may well succeed later. */
export const isTransient = (error: unknown): error is MillraceError =>
  error instanceof MillraceError && (error.code === 'UNREACHABLE' || [408, 429, 502, 503, 504].includes(error.status));

/** The server objects to what the messages hold, and has stored none of them. */
export const isBadContent = (error: unknown): error is MillraceError => hasStatus(error, 400, 413, 422);
