import { type Json, type Message, MillraceError } from '@millrace/engine/model';
import type { ExactJson } from '../shared/exact-json.ts';

export const EXPRESSION_LIMITS = {
  characters: 4096,
  nodeCharacters: 32_768,
  /** For all of a node's expressions, on one message. */
  steps: 2_000_000,
  charactersPerStep: 16,
  digits: 400,
  patternCharacters: 256,
  patternSize: 2000,
} as const;

/** Undefined is CEL's empty optional. */
export type Value = ExactJson | undefined;

/** An expression has no value for this message. It becomes a `MillraceError` once its place is known. */
export class Unevaluable extends Error {
  readonly fix: string;

  constructor(message: string, fix: string) {
    super(message);
    this.fix = fix;
  }
}

/** What a node's expressions see of one message, and the work that they may still do on it. */
export class Run {
  readonly message: Message;
  readonly body: Value;
  readonly config: Readonly<Record<string, Json>>;
  /** The values of the names that macros bind, outermost first. */
  readonly bound: Value[] = [];
  #steps: number = EXPRESSION_LIMITS.steps;

  constructor(message: Message, body: Value, config: Readonly<Record<string, Json>>) {
    this.message = message;
    this.body = body;
    this.config = config;
  }

  spend(steps: number): void {
    this.#steps -= steps;
    if (this.#steps >= 0) return;
    const detail = `The expressions take more than ${EXPRESSION_LIMITS.steps.toLocaleString('en')} steps on this message.`;
    throw new MillraceError('EXPRESSION_TOO_COSTLY', detail, {
      fix: 'Avoid a loop inside a loop, split the message first, or use a Processor.',
    });
  }

  spendOnText(characters: number): void {
    this.spend(characters / EXPRESSION_LIMITS.charactersPerStep);
  }
}

export type Evaluate = (run: Run) => Value;
