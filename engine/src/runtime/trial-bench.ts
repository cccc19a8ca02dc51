import { MillraceError } from '../model/errors.ts';
import type { MessageTools, Table } from '../model/node-tools.ts';
import type { Trial } from '../model/wire.ts';
import type { Store } from '../store/store.ts';
import { tableKey } from '../store/table.ts';
import type { Workbench } from './workbench.ts';

const SHOWN_WRITES = 1000;

export const refuseCall = async (): Promise<never> => {
  throw new MillraceError(
    'FETCH_NOT_ALLOWED',
    'The node called outside, which a trial does not do unless it is allowed to.',
    {
      fix: 'Try again with allowFetch. The call is then real, and cannot be undone.',
    },
  );
};

const refuseEffect = (): never => {
  throw new MillraceError('NOT_IN_A_TRIAL', 'The node would change something outside, which a trial never does.', {
    fix: 'Test its connection, or deploy it.',
  });
};

/** The tools of a trial's one message. Stored keys are digests, so it remembers the names that they stand for. */
export class TrialBench {
  readonly tools: MessageTools;
  readonly #bench: Workbench;
  readonly #names = new Map<string, string>();

  constructor(store: Store, bench: Workbench, allowFetch: boolean) {
    const real = bench.toolsFor(0);
    const noted = (name: string): string => {
      this.#names.set(tableKey(store, name), name);
      return name;
    };
    const table: Table = {
      get: real.table.get,
      set: (name, json, options) => real.table.set(noted(name), json, options),
      increment: (name, by, options) => real.table.increment(noted(name), by, options),
      delete: (name) => real.table.delete(noted(name)),
    };
    this.tools = { ...real, table, effect: refuseEffect, fetch: allowFetch ? real.fetch : refuseCall };
    this.#bench = bench;
  }

  /** The value that each written key would be left with. */
  tableWrites(): Trial['tableWrites'] {
    return (this.#bench.table.changes(1)?.writes ?? []).slice(0, SHOWN_WRITES).map((write) => ({
      key: this.#names.get(write.key) as string,
      json: 'json' in write ? write.json : String(write.total),
    }));
  }
}
