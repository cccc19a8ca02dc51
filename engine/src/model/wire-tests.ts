import type { Attributes, Json, LogLevel, NetworkFile } from './wire.ts';

/** A body that is not a string is written as JSON. */
export interface TestMessage {
  body: Json;
  group?: string;
  attributes?: Attributes;
}

export type TestStep = (TestMessage & { send: string }) | { fire: string; at?: string } | { wait: string };

/** What a stubbed node does with one message. */
export interface StubAnswer {
  send?: TestMessage[];
  fail?: string;
}

export interface FetchStub {
  /** Ending in `*`, it is the start of a URL. */
  url: string;
  method?: string;
  status?: number;
  headers?: Record<string, string>;
  body?: Json;
}

/** `body` is the whole body, and `match` a part of a JSON one. */
export interface ExpectedBody {
  body?: Json;
  match?: Json;
}

export interface ExpectedMessage extends ExpectedBody {
  type?: string;
  group?: string | null;
  attributes?: Attributes;
}

export interface ExpectedFailure extends ExpectedMessage {
  from?: string;
  to?: string;
  code?: string;
  /** A part of the error's sentence. */
  error?: string;
}

export interface ExpectedRequest extends ExpectedBody {
  method?: string;
  url?: string;
  headers?: Record<string, string>;
}

/** One of a network's `tests`, as written in a file. */
export interface TestFile {
  table?: Record<string, Json>;
  stubs?: Record<string, 'pass' | StubAnswer[]>;
  fetch?: FetchStub[];
  steps: TestStep[];
  expect: {
    received?: Record<string, ExpectedMessage[]>;
    deadLetters?: ExpectedFailure[];
    halts?: ExpectedFailure[];
    /** `step` reads `pipeline/step`, and the body is that of the message that started the run. */
    failedRuns?: (Omit<ExpectedFailure, 'from' | 'to'> & { step?: string })[];
    requests?: ExpectedRequest[];
    table?: Record<string, Json>;
  };
}

export interface TestRequest {
  /** A valid network, deployed or not. */
  file: NetworkFile;
  /** The name of the one test to run. */
  only?: string;
}

/** One way in which a test failed. `expected` and `actual` are YAML, to be compared line by line. */
export interface TestFailure {
  /** Within the test, such as `expect.received.review`. */
  path: string;
  detail: string;
  fix?: string;
  expected?: string;
  actual?: string;
}

export interface TestResult {
  name: string;
  passed: boolean;
  failures: TestFailure[];
  /** The last lines, oldest first. */
  logs: { node: string; level: LogLevel; text: string }[];
}

export interface TestReport {
  passed: boolean;
  tests: TestResult[];
}
