import {
  type Budget,
  type BudgetList,
  checkFormat,
  FORMAT,
  MillraceError,
  quoted,
  type Store,
  script,
} from '@millrace/engine';
import { DEFAULT_BUDGETS, DEFAULTS_VERSION } from './budgets.ts';
import putLua from './put-budget.lua?raw';

const putScript = script(putLua);
const MOST_BUDGETS = 200;

/** A tenant's own budgets, over the built-in ones. They are settings, so the telemetry quota never drops them. */
export class BudgetShelf {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The built-in ones that it has not replaced, then its own by name. */
  async list(): Promise<BudgetList> {
    const own = (await this.#store.redis.hvals(this.#store.key('budgets')))
      .map((sealed) => ({ ...this.#open(sealed), builtIn: false }))
      .sort((one, other) => (one.profile < other.profile ? -1 : 1));
    const builtIn = DEFAULT_BUDGETS.filter(({ profile }) => !own.some((each) => each.profile === profile));
    const items = [...builtIn.map((each) => ({ ...each, builtIn: true })), ...own];
    return { items, next: null, defaultsVersion: DEFAULTS_VERSION };
  }

  async find(profile: string): Promise<Budget | undefined> {
    const sealed = await this.#store.redis.hget(this.#store.key('budgets'), this.#idOf(profile));
    return sealed === null ? DEFAULT_BUDGETS.find((each) => each.profile === profile) : this.#open(sealed);
  }

  /** Whether it is new. */
  async put(budget: Budget): Promise<boolean> {
    const { existed, full } = await this.#change(budget.profile, [this.#store.seal([FORMAT, budget], 'budget')]);
    if (!full) return !existed;
    throw new MillraceError('TOO_MANY_BUDGETS', `A tenant may have ${MOST_BUDGETS} budgets of its own.`, {
      kind: 'conflict',
      fix: 'Delete one. Many networks can share a budget.',
    });
  }

  /** `networks` are those that name it. They may go on to the built-in budget of that name. */
  async remove(profile: string, networks: readonly string[]): Promise<void> {
    const [network] = DEFAULT_BUDGETS.some((each) => each.profile === profile) ? [] : networks;
    if (network !== undefined) {
      throw new MillraceError('BUDGET_IN_USE', `Network ${quoted(network)} names this budget.`, {
        kind: 'conflict',
        fix: 'Change or remove its `slo` first.',
      });
    }
    if ((await this.#change(profile, [])).existed) return;
    throw new MillraceError('BUDGET_NOT_FOUND', `The tenant has no budget of its own called ${quoted(profile)}.`, {
      kind: 'not-found',
      fix: 'List the budgets. A built-in one can be replaced, but not deleted.',
    });
  }

  async #change(profile: string, data: string[]): Promise<{ existed?: boolean; full?: true }> {
    return (await this.#store.run(putScript, { id: this.#idOf(profile), most: MOST_BUDGETS }, data)).reply;
  }

  #idOf(profile: string): string {
    return this.#store.tenant.cipher.digest(`budget:${profile}`);
  }

  #open(sealed: string): Budget {
    const [format, budget] = this.#store.open<[unknown, Budget]>(sealed, 'budget');
    checkFormat(format, 'A budget');
    return budget;
  }
}
