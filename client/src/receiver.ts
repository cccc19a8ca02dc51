import type { Accepted, AckRequest, Delivery, ExtendRequest, NackRequest, ReceiveRequest } from '@millrace/engine/wire';
import type { Http } from './http.ts';

/** The single requests that `consume` is made of. None is retried. */
export interface Receiver {
  receive(request?: ReceiveRequest, signal?: AbortSignal): Promise<Delivery>;
  ack(request: AckRequest): Promise<Accepted>;
  nack(request: NackRequest): Promise<void>;
  extend(request: ExtendRequest): Promise<void>;
}

export const receiver = (http: Http, nodePath: string): Receiver => ({
  receive: (json = {}, signal) => http.json('POST', `${nodePath}/receive`, { json, signal, waitMs: json.waitMs }),
  ack: (json) => http.json('POST', `${nodePath}/ack`, { json }),
  nack: (json) => http.json('POST', `${nodePath}/nack`, { json }),
  extend: (json) => http.json('POST', `${nodePath}/extend`, { json }),
});
