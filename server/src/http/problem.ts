import {
  asUnavailable,
  type ErrorDetails,
  type ErrorKind,
  type Logger,
  MillraceError,
  type ProblemDetails,
} from '@millrace/engine';
import type { ErrorRequestHandler, Request, Response } from 'express';

const STATUS: Readonly<Record<ErrorKind, number>> = {
  malformed: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  stale: 412,
  'too-large': 413,
  gone: 410,
  'bad-range': 416,
  invalid: 422,
  full: 429,
  unavailable: 503,
  'no-space': 507,
};

/** How long the rest of a refused upload is read and dropped before its connection is cut. */
const LINGER_MS = 30_000;

/** A refusal whose status means something only in HTTP, and so has no `ErrorKind`. */
export class HttpError extends MillraceError {
  readonly status: number;

  constructor(status: number, code: string, detail: string, details: ErrorDetails) {
    super(code, detail, details);
    this.status = status;
  }
}

function expected(error: unknown): MillraceError | undefined {
  if (error instanceof URIError) {
    return new MillraceError('MALFORMED_URL', 'The path holds a % that does not begin valid percent-encoded UTF-8.', {
      kind: 'malformed',
      fix: 'Percent-encode each part of the path. A literal % is %25.',
    });
  }
  return error instanceof MillraceError ? error : asUnavailable(error);
}

const internalError = (): HttpError =>
  new HttpError(500, 'INTERNAL_ERROR', 'The server failed unexpectedly.', {
    fix: "Try again. The cause is in the server's log.",
  });

/**
 * Closing a socket with unread bytes resets it, and the sender would lose the answer. So the answer goes out whole
 * at once, but the exchange ends only when the sender stops.
 */
function endAfterUpload(request: Request, response: Response, body: string): void {
  const timer = setTimeout(() => response.destroy(), LINGER_MS).unref();
  response.once('close', () => clearTimeout(timer)).write(body);
  request.once('end', () => response.end()).resume();
}

/** What was not expected is logged, and none of it is shown. */
function refusalFor(error: unknown, request: Request, log: Logger): MillraceError {
  const known = expected(error);
  if (!known) log.error({ err: error, method: request.method, path: request.path }, 'A request failed.');
  return known ?? internalError();
}

function detailsOf(error: MillraceError): ProblemDetails {
  const { code, message: detail, fix, errors } = error;
  const status = error instanceof HttpError ? error.status : STATUS[error.kind];
  return { status, code, detail, fix, errors: errors && [...errors] };
}

export const problemOf = (error: unknown, request: Request, log: Logger): ProblemDetails =>
  detailsOf(refusalFor(error, request, log));

function sendProblem(error: MillraceError, request: Request, response: Response): void {
  const details = detailsOf(error);
  const { status } = details;
  const body = JSON.stringify(details);
  if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
  if (error.retryAfterMs !== undefined || status === 429 || status === 503) {
    response.setHeader('Retry-After', Math.max(1, Math.ceil((error.retryAfterMs ?? 0) / 1000)));
  }
  response.writeHead(status, { 'Content-Type': 'application/problem+json', 'Content-Length': Buffer.byteLength(body) });
  if (request.complete) response.end(body);
  else endAfterUpload(request, response, body);
}

/** Answers every error as problem+json. */
export const answerWithProblem =
  (log: Logger): ErrorRequestHandler =>
  (error: unknown, request, response, _next) => {
    const refusal = refusalFor(error, request, log);
    if (response.headersSent || response.destroyed) response.destroy();
    else sendProblem(refusal, request, response);
  };
