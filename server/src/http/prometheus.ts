import type { BudgetStatus, EdgeStatus, NetworkStatus, NodeStatus, Usage } from '@millrace/engine';

type Labels = Readonly<Record<string, string>>;
type Family<Subject> = readonly [name: string, help: string, value: (subject: Subject) => number];

const NODES: readonly Family<NodeStatus>[] = [
  ['node_received_total', 'Messages that the node has consumed.', (node) => node.received],
  ['node_sent_total', 'Messages that the node has sent.', (node) => node.sent],
  ['node_filtered_total', 'Messages for which the node sent nothing.', (node) => node.filtered],
  ['node_failed_attempts_total', 'Attempts that failed at the node.', (node) => node.failed],
];

const EDGES: readonly Family<EdgeStatus>[] = [
  ['edge_delivered_total', 'Messages that have left the edge.', (edge) => edge.delivered],
  ['edge_backlog_messages', 'Messages waiting on the edge.', (edge) => edge.depth],
  ['edge_lag_seconds', 'The age of the oldest waiting message.', (edge) => edge.oldestMs / 1000],
  ['edge_dead_letters', 'Dead letters from the edge.', (edge) => edge.deadLetters],
  ['edge_halted', '1 if the edge has halted.', (edge) => Number(edge.state === 'halted')],
  ['edge_in_outage', '1 if the edge is waiting out an outage.', (edge) => Number(edge.state === 'waiting')],
];

const STORES = { queued: 'queuedBytes', bulk: 'bulkBytes', table: 'tableBytes', telemetry: 'telemetryBytes' } as const;

/** One scrape, in Prometheus's text format. A name that ends in `_total` is a counter, and any other a gauge. */
export class Scrape {
  readonly #families = new Map<string, string[]>();

  /** Label values are names, which need no escaping. */
  add(name: string, help: string, labels: Labels, value: number): void {
    const lines = this.#families.get(name) ?? [
      `# HELP ${name} ${help}`,
      `# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ];
    this.#families.set(name, lines);
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
    lines.push(`${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}`);
  }

  addProcess(): void {
    const { user, system } = process.cpuUsage();
    this.add('process_cpu_seconds_total', 'CPU time of this server.', {}, (user + system) / 1e6);
    this.add('process_resident_memory_bytes', 'Memory of this server.', {}, process.memoryUsage.rss());
    this.add('process_start_time_seconds', 'When this server started.', {}, Math.round(performance.timeOrigin / 1000));
  }

  addUsage(tenant: string, { used, quota }: Usage): void {
    for (const [store, field] of Object.entries(STORES)) {
      this.add('millrace_tenant_used_bytes', 'What the tenant stores.', { tenant, store }, used[field]);
      this.add('millrace_tenant_quota_bytes', 'What the tenant may store.', { tenant, store }, quota[field]);
    }
  }

  addNetwork(tenant: string, network: string, { state, nodes, edges }: NetworkStatus): void {
    this.add('millrace_network_paused', '1 if the network is paused.', { tenant, network }, Number(state === 'paused'));
    for (const [node, status] of Object.entries(nodes)) this.#addAll(NODES, { tenant, network, node }, status);
    for (const edge of edges) this.#addAll(EDGES, { tenant, network, from: edge.from, to: edge.to }, edge);
  }

  addBudget(tenant: string, { network, profile, passed }: BudgetStatus): void {
    this.add(
      'millrace_slo_breached',
      '1 if the network is over its budget.',
      { tenant, network, profile },
      Number(!passed),
    );
  }

  text(): string {
    return `${[...this.#families.values()].flat().join('\n')}\n`;
  }

  #addAll<Subject>(families: readonly Family<Subject>[], labels: Labels, subject: Subject): void {
    for (const [name, help, value] of families) this.add(`millrace_${name}`, help, labels, value(subject));
  }
}
