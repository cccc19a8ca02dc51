import { Context, createLog } from './context.ts';
import { type Ask, type Host, type Refusal, Refused, type Reply } from './host.ts';
import { letJsonWriteBigInts } from './json.ts';
import { createMessage } from './message.ts';
import { tagBitmap, tagOutputs, tagThrown } from './returns.ts';

type TenantFunction = (message: object, context: Context) => unknown;
type Waiter = (reply: Reply<never>, fault?: Refusal) => void;

/** Prepares the globals, and gives the host its ways in. `settings` is JSON. */
export default function boot(host: Host, settings: string): object {
  const { longestLine, ...identity } = JSON.parse(settings, (_key, value) => Object.freeze(value));
  const place = { ...identity, log: createLog(host) };
  const waiters = new Map<number, Waiter>();
  Object.assign(globalThis, { console: place.log });
  letJsonWriteBigInts();

  const askFor =
    (call: number): Ask =>
    (operation, input, bytes) => {
      // Made now, while the tenant's line is on the stack.
      const error = new Refused();
      return new Promise((resolve, reject) => {
        const request = host.request(call, operation, JSON.stringify(input), bytes);
        if (request === 0) throw new Error('This context belongs to a message that has ended.');
        waiters.set(request, (reply, fault) => (fault ? reject(error.because(fault)) : resolve(reply)));
      });
    };

  return {
    start(run: TenantFunction, call: number, wantsBitmap: boolean, head: string, body?: string, long?: boolean): void {
      const ask = askFor(call);
      const message = createMessage(host, ask, { call, head, body, hasLongNumber: long }, longestLine);
      const succeed = (value: unknown): void =>
        host.settle(call, wantsBitmap ? tagBitmap(value) : tagOutputs(host, call, message, value));
      const fail = (error: unknown): void => host.settle(call, tagThrown(error));
      try {
        const value = run(message, new Context(place, call, ask));
        if (typeof (value as Promise<unknown>)?.then === 'function') Promise.resolve(value).then(succeed).catch(fail);
        else succeed(value);
      } catch (error) {
        fail(error);
      }
    },

    answer(request: number, json: string, payload?: string | Uint8Array): void {
      const { value, fault } = JSON.parse(json);
      const waiter = waiters.get(request);
      waiters.delete(request);
      waiter?.({ value: value as never, payload }, fault);
    },
  };
}
