import { Context, createLog } from './context.ts';
import { type Ask, type Host, type Refusal, Refused, type Reply } from './host.ts';
import { letClonesKeepDigits, letJsonWriteBigInts } from './json.ts';
import { Message, type Traits } from './message.ts';
import { tagBitmap, tagOutputs, tagThrown } from './returns.ts';

type TenantFunction = (message: object, context: Context) => unknown;
type Waiter = (reply: Reply<never>, fault?: Refusal) => void;

/** Prepares the globals, and gives the host its ways in. `settings` is JSON. */
export default function boot(host: Host, settings: string): object {
  const { longestLine, ...identity } = JSON.parse(settings, (_key, value) => Object.freeze(value));
  const log = createLog(host);
  const waiters = new Map<number, Waiter>();
  Object.assign(globalThis, { console: log });
  letJsonWriteBigInts();
  letClonesKeepDigits();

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

  const place = { ...identity, log, askFor };
  const reach = { host, askFor, longestLine };
  let traits: Traits;

  const succeed = (call: number, wantsBitmap: boolean, message: Message, value: unknown): void =>
    host.settle(call, wantsBitmap ? tagBitmap(value) : tagOutputs(host, call, message, value));

  const fail = (call: number, error: unknown): void => host.settle(call, tagThrown(error));

  const succeedLater = (call: number, wantsBitmap: boolean, message: Message, promise: unknown): unknown =>
    Promise.resolve(promise)
      .then((value) => succeed(call, wantsBitmap, message, value))
      .catch((error: unknown) => fail(call, error));

  return {
    fail,

    /** Sets the traits of the messages that start from now on. */
    describe(json: string): void {
      traits = JSON.parse(json);
      Object.freeze(traits.attributes);
    },

    /** Runs for every message, so it makes no closure and no object that the function does not see. */
    start(
      run: TenantFunction,
      call: number,
      wantsBitmap: boolean,
      id: string,
      trackingId: string,
      body?: string,
      bytes?: number,
      hasLongNumber?: boolean,
    ): void {
      const message = new Message(reach, call, traits, id, trackingId, body, bytes, hasLongNumber);
      try {
        const value = run(message, new Context(place, call));
        if (typeof (value as Promise<unknown>)?.then === 'function') succeedLater(call, wantsBitmap, message, value);
        else succeed(call, wantsBitmap, message, value);
      } catch (error) {
        fail(call, error);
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
