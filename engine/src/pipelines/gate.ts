import type { Message } from '../model/message.ts';
import type { MessageTools } from '../model/node-tools.ts';
import type { NodeContext } from '../model/node-type.ts';
import type { StepPlan } from '../model/pipeline.ts';
import { loadSchema, type SchemaChecker } from '../model/schema-check.ts';
import type { StepCheck } from '../model/wire.ts';
import { checkFailed, contractBroken } from './errors.ts';

type Pages = AsyncIterable<readonly Message[]> | Iterable<readonly Message[]>;
type Side = 'inputSchema' | 'outputSchema';

/** A step's schemas and quality checks, for one attempt. Each call throws if the data may not pass. */
export class Gate {
  /** What the quality checks have found. */
  readonly checks: StepCheck[] = [];
  readonly #plan: StepPlan;
  readonly #context: NodeContext;
  readonly #tools: MessageTools;
  readonly #signal: AbortSignal;
  readonly #checkers = new Map<Side, SchemaChecker>();

  constructor(plan: StepPlan, context: NodeContext, tools: MessageTools, signal: AbortSignal) {
    this.#plan = plan;
    this.#context = context;
    this.#tools = tools;
    this.#signal = signal;
  }

  /** Sees all of the input before the step sees any, so that a sink writes nothing of data that fails. */
  async before(pages: () => Pages): Promise<void> {
    if (this.#plan.inputSchema) for await (const messages of pages()) await this.fit('inputSchema', messages);
    await this.check('before', pages);
  }

  async fit(side: Side, messages: readonly Message[]): Promise<void> {
    const schema = this.#plan[side];
    if (!schema) return;
    const checker = this.#checkers.get(side) ?? loadSchema(this.#context.sandbox, this.#context.tenant, schema);
    this.#checkers.set(side, checker);
    for (let done = 0; done < messages.length; ) {
      this.#signal.throwIfAborted();
      const batch = { messages: messages.slice(done, done + 1000), toolsFor: () => this.#tools };
      const { results, error } = await checker.violations(batch);
      const violation = results.find(Boolean);
      if (violation) throw contractBroken(side, violation);
      if (error) throw error;
      done += results.length;
    }
  }

  async check(when: StepCheck['when'], pages: () => Pages): Promise<void> {
    const pass = this.#plan[when]?.start(this.#context);
    if (!pass) return;
    try {
      for await (const messages of pages()) {
        this.#signal.throwIfAborted();
        await pass.add(messages, this.#tools);
      }
      const found = { when, ...pass.result() };
      this.checks.push(found);
      if (!found.ok) throw checkFailed(found);
    } finally {
      pass.close();
    }
  }

  close(): void {
    for (const checker of this.#checkers.values()) checker.close();
  }
}
