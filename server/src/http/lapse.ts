import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorKind, MillraceError } from '@millrace/engine';
import { KEY_CACHE_MS } from '@millrace/tenants';
import type { Response } from 'express';

const CHECK_MS = 400;
/** Time for a stream's own handler to say why it ends. */
const GRACE_MS = 1000;
const REFUSALS: readonly ErrorKind[] = ['unauthenticated', 'forbidden', 'not-found'];

/**
 * Admits a request again for as long as it lasts. Once it is refused, a long poll ends with that refusal, and a body
 * that is still flowing either way is cut. A change that is already under way is finished and answered.
 */
export function watchForLapse(response: Response, admit: () => Promise<unknown>): void {
  const lapse = (error: unknown): void => {
    if (!(error instanceof MillraceError && REFUSALS.includes(error.kind))) return;
    clearInterval(timer);
    response.locals.lapse = error;
    response.locals.interrupted = response.emit('lapse');
    setTimeout(() => {
      if (!response.writableFinished && (response.headersSent || !response.req.complete)) response.destroy();
    }, GRACE_MS).unref();
  };
  let isChecking = false;
  const check = async (): Promise<void> => {
    if (isChecking) return;
    isChecking = true;
    await admit().catch(lapse);
    isChecking = false;
  };
  if (response.destroyed) return;
  const timer = setInterval(check, CHECK_MS).unref();
  response.once('close', () => clearInterval(timer));
}

export function onLapse(response: Response, interrupt: () => void): void {
  checkNotLapsed(response);
  response.once('lapse', interrupt);
}

export function checkNotLapsed(response: Response | undefined): void {
  if (response?.locals.lapse) throw response.locals.lapse;
}

/** Whatever a handler makes of being interrupted, the client is told the reason. */
export function checkNotInterrupted(response: Response): void {
  if (response.locals.interrupted && !response.headersSent) checkNotLapsed(response);
}

/** Waits until every server has checked its open requests against a right that was just taken away. */
export const untilLapsed = (): Promise<void> => sleep(KEY_CACHE_MS + CHECK_MS + 100);
