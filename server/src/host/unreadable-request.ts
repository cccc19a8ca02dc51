import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ProblemDetails } from '@millrace/engine';

const MALFORMED: ProblemDetails = {
  status: 400,
  code: 'MALFORMED_HTTP',
  detail: 'The request is not valid HTTP/1.1.',
  fix: 'Percent-encode the path, keep control characters out of headers, and use http:// unless a proxy adds TLS.',
};

const BY_CAUSE: Readonly<Record<string, ProblemDetails>> = {
  HPE_HEADER_OVERFLOW: {
    status: 431,
    code: 'HEADERS_TOO_LARGE',
    detail: "The request's path and headers are too large.",
    fix: "Send large values in the body. In a browser, clear this host's cookies.",
  },
  ERR_HTTP_REQUEST_TIMEOUT: {
    status: 408,
    code: 'HEADERS_TOO_SLOW',
    detail: "The request's headers did not arrive in time.",
    fix: 'Send it again.',
  },
};

/** Answers what Node's parser refuses, unless that would cut into an answer that has begun. */
export function refuseUnreadable(error: NodeJS.ErrnoException, socket: Duplex, underWay?: ServerResponse): void {
  if (socket.writable && !(underWay?.headersSent && !underWay.writableFinished)) {
    const problem = BY_CAUSE[error.code ?? ''] ?? MALFORMED;
    const body = JSON.stringify(problem);
    const head = [
      `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
      'Content-Type: application/problem+json',
      `Content-Length: ${Buffer.byteLength(body)}`,
      'Connection: close',
    ];
    socket.write(`${head.join('\r\n')}\r\n\r\n${body}`);
  }
  socket.destroy();
}
