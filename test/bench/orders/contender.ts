import type { Dispatcher } from 'undici';

export const DESTINATIONS = ['review', 'ship'] as const;
export type Destination = (typeof DESTINATIONS)[number];

/** Where a contender's outputs go, as soon as they have arrived over HTTP. */
export interface Sink {
  receive(destination: Destination, body: string): void;
  fail(error: unknown): void;
}

export interface Running {
  readonly url: string;
  /** This process and its children are what is measured. */
  readonly pid: number;
  /** The request that sends these orders. It is built before the clock starts. */
  requestFor(orders: string[]): Dispatcher.RequestOptions;
  /** Throws if anything is left over. */
  checkEmpty(): Promise<void>;
  stop(): Promise<void>;
}

/** Something that takes orders over HTTP, totals them, and hands them on by their total. */
export interface Contender {
  readonly name: string;
  start(sink: Sink): Promise<Running>;
}
