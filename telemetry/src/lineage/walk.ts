import type { FieldLineage, Lineage, LineageEdge, LineageQuery } from '@millrace/engine';
import type { Journal } from '../journal/journal.ts';
import { HUB_LIMITS } from '../limits.ts';

/** A dataset, or one field of it. */
interface Place {
  readonly dataset: string;
  readonly field?: string;
  readonly distance: number;
}

type End = 'source' | 'destination';

/** An edge, with its fields by their name at the end that the walk comes from. */
interface Way {
  readonly edge: LineageEdge;
  readonly byField: ReadonlyMap<string, FieldLineage[]>;
}

const MOST_FIELDS = 100_000;
const MOST_STEPS = 1_000_000;

function wayOf(edge: LineageEdge, near: End): Way {
  const byField = new Map<string, FieldLineage[]>();
  for (const field of edge.fields) {
    const known = byField.get(field[near]);
    if (known) known.push(field);
    else byField.set(field[near], [field]);
  }
  return { edge, byField };
}

/** Breadth first, and each place once, so a cycle ends. By field, an edge lists only the fields that were followed. */
export async function walkLineage(journal: Journal, query: LineageQuery): Promise<Lineage> {
  const [near, far]: [End, End] = query.direction === 'forward' ? ['source', 'destination'] : ['destination', 'source'];
  const ways = new Map<string, Way[]>();
  const followed = new Map<LineageEdge, FieldLineage[]>();
  const places = new Map<string, Place>();
  const left = { edges: HUB_LIMITS.lineageEdges as number, fields: MOST_FIELDS, steps: MOST_STEPS };
  let truncated = false;

  const reach = (place: Place): void => {
    const name = JSON.stringify([place.dataset, place.field]);
    if (!places.has(name) && place.distance < (query.depth ?? Number.POSITIVE_INFINITY)) places.set(name, place);
  };
  const load = async (dataset: string): Promise<Way[]> => {
    const { items, next } = await journal.page<LineageEdge>('lineage', { [near]: dataset }, { limit: left.edges });
    truncated ||= next !== null;
    left.edges -= items.length;
    for (const { fields } of items) left.fields -= fields.length;
    return items.map((edge) => wayOf(edge, near));
  };

  const alike = await journal.page<LineageEdge>('lineage', { end: near, name: query.dataset }, { limit: left.edges });
  for (const dataset of [query.dataset, ...alike.items.map((edge) => edge[near])])
    reach({ dataset, field: query.field, distance: 0 });
  for (const { dataset, field, distance } of places.values()) {
    if (left.steps < 0 || (!ways.has(dataset) && (left.edges <= 0 || left.fields <= 0))) {
      truncated = true;
      break;
    }
    if (!ways.has(dataset)) ways.set(dataset, await load(dataset));
    for (const { edge, byField } of ways.get(dataset) ?? []) {
      left.steps--;
      const fields = field === undefined ? edge.fields : byField.get(field);
      if (!fields) continue;
      if (!followed.has(edge)) followed.set(edge, []);
      followed.get(edge)?.push(...fields);
      const onward = field === undefined ? [undefined] : fields.map((mapping) => mapping[far]);
      for (const next of onward) reach({ dataset: edge[far], field: next, distance: distance + 1 });
    }
  }
  const edges = [...followed].map(([edge, fields]) => ({ ...edge, fields }));
  return { datasets: [...new Set(edges.map((edge) => edge[far]))], edges, ...(truncated && { truncated }) };
}
