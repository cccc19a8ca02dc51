import type { z } from 'zod';
import type { Body, BulkRef, Message, Output } from './message.ts';
import type { Json, LogLevel, NodeCategory } from './wire.ts';

/** The tenant's key-value store. Values are JSON text, so long numbers keep their digits. Writes commit with the outputs. */
export interface Table {
  get(key: string): Promise<string | undefined>;
  set(key: string, json: string, options?: { ttlMs?: number }): Promise<void>;
  /** Gives the new value as this commit sees it, and never conflicts. */
  increment(key: string, by: number, options?: { ttlMs?: number }): Promise<number>;
  delete(key: string): Promise<void>;
}

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: [string, string][];
  body?: string | Uint8Array;
  redirect?: 'follow' | 'manual' | 'error';
  signal?: AbortSignal;
}

export interface HttpResponse {
  url: string;
  status: number;
  statusText: string;
  headers: [string, string][];
  redirected: boolean;
  body: Uint8Array;
}

/**
 * An HTTP call under a tenant's egress rules. Any status resolves. It rejects with an `Outage` when it cannot connect,
 * is reset or times out, and with a `MillraceError` when it is refused or the answer is too large.
 */
export type Fetch = (request: HttpRequest) => Promise<HttpResponse>;

/** What a node can do while it handles one message. */
export interface MessageTools {
  readonly table: Table;
  /** Counts as an outside effect, so this message ends its commit. */
  readonly fetch: Fetch;
  log(level: LogLevel, text: string): void;
  /** The whole text, inline or spilled. Faults past `LIMITS.readableBytes`. */
  read(body: Body): Promise<string>;
  /** The UTF-8 bytes, at any size. */
  stream(body: Body): AsyncIterable<Uint8Array>;
  /** Stores UTF-8 bytes of any size as the body of an output: inline if they fit, else spilled. */
  write(chunks: AsyncIterable<Uint8Array>): Promise<Body>;
}

/** Consecutive messages of one lane, to be handled in order. */
export interface Batch {
  readonly messages: readonly Message[];
  toolsFor(index: number): MessageTools;
}

/**
 * One result for each of the first few messages, and the error of the next if it failed. There is at least one of the
 * two. A node stops early after a message that used `fetch`, after `LIMITS.sliceMs`, or past `LIMITS.commitBytes`.
 */
export interface BatchResult<Result> {
  readonly results: readonly Result[];
  readonly error?: Error;
  /** For a node that routes by bitmap: the one behind each result, which a trial shows. */
  readonly bitmaps?: readonly bigint[];
}

/** What a function is told about its place. */
export interface NodeIdentity {
  readonly tenant: string;
  readonly network: string;
  readonly node: string;
  readonly userConfig: Readonly<Record<string, Json>>;
}

export interface FunctionSource extends NodeIdentity {
  /** A JavaScript or TypeScript module whose default export is the function. */
  readonly code: string;
  readonly timeoutMs: number;
  readonly memoryBytes?: number;
}

/** A tenant's function, loaded. Several lanes may call it at once. */
export interface SandboxedFunction {
  /** Reads each return value as a Processor's. */
  outputs(batch: Batch): Promise<BatchResult<Output[]>>;
  /** Reads each return value as a whole number of any width. */
  bitmaps(batch: Batch): Promise<BatchResult<bigint>>;
  close(): void;
}

export interface Sandbox {
  /** Why the code cannot be loaded, if it cannot. */
  check(code: string): Promise<{ detail: string; fix: string; line?: number } | undefined>;
  load(source: FunctionSource): SandboxedFunction;
}

/** A node that is running. It lives until its behaviour changes. */
export interface NodeInstance {
  process(batch: Batch): Promise<BatchResult<readonly Output[]>>;
  close?(): void;
}

export interface Schedule {
  /** The first tick after `time`, or undefined if there is none. `since` is when this schedule was deployed. */
  next(time: number, since: number): number | undefined;
  readonly missed: 'once' | 'skip' | 'all';
  output(scheduledAt: number): Output;
}

/** A fault that a node type finds in its own fields. `path` is relative to the node. */
export interface NodeProblem {
  path: readonly (string | number)[];
  detail: string;
  fix: string;
  codeLine?: number;
}

export interface CheckContext {
  readonly name: string;
  /** Every node of the network. */
  readonly nodes: readonly string[];
  /** The nodes that this one has an edge to. */
  readonly targets: readonly string[];
  readonly sandbox: Sandbox;
}

export interface NodeExample {
  /** The type's fields, as written in a file. */
  readonly config: Record<string, unknown>;
  readonly input: string;
  readonly output: readonly string[];
}

/**
 * A kind of node. It has exactly one of `process`, `start`, `schedule` and `external`. A node returns outputs or
 * throws; it never sees a queue, a retry or Redis.
 */
export interface NodeType<Config = unknown> {
  readonly type: string;
  readonly title?: string;
  readonly summary: string;
  /** The name of an icon. Where the editor has none by that name, it draws that of the category. */
  readonly icon?: string;
  /** Its place in the palette, and its colour. A `sink` sends nothing. Default: `transform`. */
  readonly category?: NodeCategory;
  /** The fields of a node that has just been drawn. */
  readonly starter?: Readonly<Record<string, Json>>;
  /** The type's own fields. One schema drives validation, the editor's form and the reference. */
  readonly config: z.ZodType<Config>;
  /** Shown in the docs, and run as tests. */
  readonly examples?: readonly NodeExample[];
  /** The message type that it sends unless the node says otherwise. */
  readonly sends?: string;
  /** Faults that the schema cannot see. */
  check?(config: Config, context: CheckContext): readonly NodeProblem[] | Promise<readonly NodeProblem[]>;
  /** Handles one message. */
  process?(
    message: Message,
    context: MessageTools & NodeIdentity & { readonly config: Config },
  ): readonly Output[] | Promise<readonly Output[]>;
  /** For a node that prepares something once, or takes many messages in one call. */
  start?(config: Config, context: NodeIdentity & { readonly sandbox: Sandbox }): NodeInstance;
  /** For a node that sends on a clock, and receives nothing. */
  schedule?(config: Config): Schedule;
  /** For a node whose work is done by a program outside, over HTTP. */
  readonly external?: true;
}

export type NodeTypes = ReadonlyMap<string, NodeType>;

export const defineNode = <Config>(definition: NodeType<Config>): NodeType<Config> => definition;

export const isSpilled = (body: Body): body is BulkRef => typeof body !== 'string';
