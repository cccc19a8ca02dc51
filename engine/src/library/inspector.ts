import { LIMITS } from '../model/limits.ts';
import type { Message, Output } from '../model/message.ts';
import type { MessageTools } from '../model/node-tools.ts';
import type { Batch, BatchResult, NodeIdentity, Sandbox, SandboxedFunction } from '../model/node-type.ts';
import { isRecord } from '../model/path.ts';
import { loadSchema, SCHEMA_TIMEOUT_MS, type SchemaChecker } from '../model/schema-check.ts';
import type { Attributes } from '../model/wire.ts';
import type { MessageTypeDefinition } from '../model/wire-library.ts';
import type { Reading } from '../runtime/reading.ts';
import { auditorFailed, mismatch, notAttributes, onlyReads, tooManyAttributes } from './errors.ts';

const MOST_AT_ONCE = 1000;
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/g;

const readOnly = (reading: Reading): MessageTools => ({
  ...reading,
  table: { get: onlyReads, set: onlyReads, increment: onlyReads, delete: onlyReads },
  memory: { get: onlyReads, getMany: onlyReads, set: onlyReads, delete: onlyReads },
  held: { add: onlyReads, size: onlyReads, list: onlyReads, take: onlyReads },
  fetch: onlyReads,
  effect: onlyReads,
  secret: onlyReads,
  write: onlyReads,
  again: onlyReads,
  log: () => undefined,
  progress: undefined,
});

/** An attribute cannot be a number past 2^53, so such a one becomes text, with all its digits. */
const quoteLongNumbers = (json: string): string =>
  json.replace(STRING_OR_NUMBER, (token) => (Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER ? `"${token}"` : token));

function audited({ attributes }: Message, [output]: readonly Output[]): Attributes {
  if (!output) return attributes;
  const { body, type, part } = output;
  if (part || type !== 'json' || typeof body !== 'string') throw notAttributes();
  if (body.length > LIMITS.attributeBytes) throw tooManyAttributes();
  const picked: unknown = JSON.parse(quoteLongNumbers(body));
  if (!isRecord(picked) || Object.values(picked).some((value) => value && typeof value === 'object')) {
    throw notAttributes();
  }
  const all = { ...attributes, ...(picked as Attributes) };
  if (Buffer.byteLength(JSON.stringify(all)) > LIMITS.attributeBytes) throw tooManyAttributes();
  return all;
}

/** One version of a message type at work: it checks bodies against its schema, then runs its auditor. */
export class Inspector {
  readonly type: string;
  readonly #tools: MessageTools;
  readonly #checker: SchemaChecker | undefined;
  readonly #auditor: SandboxedFunction | undefined;

  constructor(
    type: string,
    { schema, enforce, auditor }: MessageTypeDefinition,
    {
      sandbox,
      reading,
      ...owner
    }: Pick<NodeIdentity, 'tenant' | 'userConfig'> & { sandbox: Sandbox; reading: Reading },
  ) {
    this.type = type;
    this.#tools = readOnly(reading);
    if (enforce && schema) this.#checker = loadSchema(sandbox, owner.tenant, schema);
    if (auditor !== undefined) {
      this.#auditor = sandbox.load({ ...owner, network: '', node: '', code: auditor, timeoutMs: SCHEMA_TIMEOUT_MS });
    }
  }

  /** Why its schema or its auditor cannot be loaded, if one cannot. */
  async loadErrors(): Promise<{ schema?: Error; auditor?: Error }> {
    const none = this.#batchOf([]);
    return {
      schema: (await this.#checker?.violations(none))?.error,
      auditor: (await this.#auditor?.outputs(none))?.error,
    };
  }

  /**
   * The attributes that each message goes on with, as far as the first that is refused. It stops early, with no
   * error, once `isEnough` says so of the number done.
   */
  async inspect(messages: readonly Message[], isEnough?: (done: number) => boolean): Promise<BatchResult<Attributes>> {
    const results: Attributes[] = [];
    while (results.length < messages.length && !isEnough?.(results.length)) {
      const next = messages.slice(results.length, results.length + MOST_AT_ONCE);
      const checked = await this.#check(next);
      const { results: attributes, error } = await this.#audit(checked.results);
      results.push(...attributes);
      const refusal = error ?? (attributes.length === checked.results.length ? checked.error : undefined);
      if (refusal) return { results, error: refusal };
    }
    return { results };
  }

  /** Calls that are in flight still finish. */
  close(): void {
    this.#checker?.close();
    this.#auditor?.close();
  }

  #batchOf(messages: readonly Message[]): Batch {
    return { messages, toolsFor: () => this.#tools };
  }

  async #check(messages: readonly Message[]): Promise<BatchResult<Message>> {
    if (!this.#checker) return { results: messages };
    const { results, error } = await this.#checker.violations(this.#batchOf(messages));
    const violation = results.find(Boolean);
    if (!violation) return { results: messages.slice(0, results.length), error };
    return { results: messages.slice(0, results.indexOf(violation)), error: mismatch(this.type, violation) };
  }

  async #audit(messages: readonly Message[]): Promise<BatchResult<Attributes>> {
    if (!this.#auditor || messages.length === 0) return { results: messages.map(({ attributes }) => attributes) };
    const outcome = await this.#auditor.outputs(this.#batchOf(messages));
    const results: Attributes[] = [];
    try {
      for (const outputs of outcome.results) results.push(audited(messages[results.length] as Message, outputs));
    } catch (error) {
      return { results, error: auditorFailed(this.type, error as Error) };
    }
    return { results, error: outcome.error && auditorFailed(this.type, outcome.error) };
  }
}
