import type {
  BudgetStatus,
  NetworkMetrics,
  NetworkMetricsQuery,
  NetworkSample,
  NetworkSummary,
  Page,
  Store,
} from '@millrace/engine';
import { type Entry, Journal } from '../journal/journal.ts';
import { metricEntry } from '../metrics.ts';
import { WITHIN_BUDGET } from '../slo/budgets.ts';
import { type Watch, watched } from '../slo/live.ts';
import { BudgetShelf } from '../slo/shelf.ts';
import { envelopesOf, pointOf, rolledUp, TIERS } from './history.ts';

const WATCH = { kind: 'watch', keepMs: TIERS['1h'].keepMs } as const;

/** Keeps the samples of a tenant's networks, and holds each network to its budget. */
export class NetworkWatcher {
  readonly budgets: BudgetShelf;
  readonly #journal: Journal;

  constructor(store: Store) {
    this.budgets = new BudgetShelf(store);
    this.#journal = new Journal(store);
  }

  /** The history, the standing and its event are one write, so a breach is announced once whoever samples. */
  async take(sample: NetworkSample): Promise<void> {
    const journal = this.#journal;
    const budget = sample.slo === undefined ? undefined : await this.budgets.find(sample.slo);
    const id = journal.idOf(sample.network);
    for (;;) {
      const { value: before, revision: replaces } = await journal.read<Watch>(WATCH.kind, id);
      if (before && before.at >= sample.to) return;
      const { watch, recoveryMs, events } = watched(before, sample, budget);
      const history = await this.#historyWith(sample, pointOf(sample, recoveryMs));
      if (await journal.write([{ ...WATCH, id, value: watch, replaces, events }, ...history])) return;
    }
  }

  history(network: string, { resolution = 'sample', ...query }: NetworkMetricsQuery): Promise<Page<NetworkMetrics>> {
    return this.#journal.page(TIERS[resolution].kind, { network }, query);
  }

  /** Of those among `networks` that name a budget. */
  statuses(networks: readonly NetworkSummary[]): Promise<BudgetStatus[]> {
    const statusOf = async (network: string, profile: string): Promise<BudgetStatus> => {
      const { value } = await this.#journal.read<Watch>(WATCH.kind, this.#journal.idOf(network));
      return value?.status ?? { network, profile, passed: true, reason: WITHIN_BUDGET, since: null, observation: null };
    };
    return Promise.all(networks.flatMap(({ name, slo }) => (slo === undefined ? [] : statusOf(name, slo))));
  }

  async #historyWith(sample: NetworkSample, point: NetworkMetrics): Promise<Entry[]> {
    const journal = this.#journal;
    const { network } = sample;
    const tiers = Object.values(TIERS).map(async ({ kind, spanMs, keepMs }): Promise<Entry[]> => {
      const at = spanMs ? Math.floor((sample.to - 1) / spanMs) * spanMs : sample.from;
      const entry = { kind, id: journal.idOf([network, at]), keepMs, at, indexes: [{ network }] };
      if (!spanMs) return [{ ...entry, value: point }];
      const { value: sofar, revision: replaces } = await journal.read<NetworkMetrics>(kind, entry.id);
      const value = rolledUp(at, sofar, point);
      const envelopes = (kind === TIERS['5m'].kind ? envelopesOf(sample, value) : []).map(async (metric) => {
        const envelope = metricEntry(journal.idOf([network, at, metric.name]), metric);
        return { ...envelope, replaces: (await journal.read(envelope.kind, envelope.id)).revision };
      });
      return [{ ...entry, value, replaces }, ...(await Promise.all(envelopes))];
    });
    return (await Promise.all(tiers)).flat();
  }
}
