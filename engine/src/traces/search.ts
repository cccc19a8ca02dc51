import { keyDigest, trackingIdsOf } from '../external/sending.ts';
import { badCursor, limitOf } from '../handles/paging.ts';
import { MillraceError } from '../model/errors.ts';
import type { Page, TraceMatch, TraceQuery } from '../model/wire.ts';
import type { Deployment } from '../networks/deployment.ts';
import { trackingId } from '../runtime/ids.ts';
import type { Scope } from '../scope.ts';
import { networkNames } from '../store/networks.ts';
import { readGiven, readOrigins } from '../store/traces.ts';

/** There is no index of attributes, so a page ends once it has read this much, even with no match. */
const PAGE_ORIGINS = 2000;
const PAGE_BYTES = 16 * 1024 * 1024;
const AT_ONCE = 20;
const MOST_NETWORKS = 10_000;

const badQuery = (): MillraceError =>
  new MillraceError('BAD_TRACE_QUERY', 'It is not clear what to look for.', {
    kind: 'malformed',
    fix: 'Give either key, or attribute and value.',
  });

async function deploymentsFor({ store, deployments }: Scope, network?: string): Promise<Deployment[]> {
  if (network !== undefined) return [await deployments.current(network)];
  const names = await networkNames(store, undefined, MOST_NETWORKS);
  return (await Promise.all(names.map((name) => deployments.find(name)))).flatMap((found) => found ?? []);
}

/** The doors remember each key, and what it was answered with, for a day. */
async function byKey(scope: Scope, key: string, query: TraceQuery): Promise<Page<TraceMatch>> {
  const { store } = scope;
  if (!/^\d{0,9}$/.test(query.cursor ?? '')) throw badCursor();
  const matches: TraceMatch[] = [];
  for (const { name: network, graph } of await deploymentsFor(scope, query.network)) {
    await scope.turn();
    const doors = [...graph.nodes.values()].filter(({ inputs, nodeType }) => nodeType.external || !inputs.length);
    const seen = doors.flatMap(({ uid }) =>
      (['message', 'batch'] as const).map((kind) => store.key('seen', keyDigest(store, kind, uid, key))),
    );
    const answers = seen.length > 0 ? await store.redis.mget(seen) : [];
    doors.forEach(({ name: node }, index) => {
      const [message, batch] = answers.slice(2 * index, 2 * index + 2);
      for (const id of new Set([...(message ? [message] : []), ...(batch ? trackingIdsOf(batch) : [])]))
        matches.push({ trackingId: id, network, node });
    });
  }
  const start = Number(query.cursor ?? 0);
  const end = start + limitOf(query);
  return { items: matches.slice(start, end), next: end < matches.length ? String(end) : null };
}

/** A cursor: the origin to go on with, its time, and how many of its matches have been given. */
function placeOf(cursor: string | undefined): { at: number; origin?: string; skip: number } {
  if (cursor === undefined) return { at: Number.MAX_SAFE_INTEGER, skip: 0 };
  const [, at, origin, skip] = /^(\d{1,15})-([0-9a-z]{1,40})-(\d{1,9})$/.exec(cursor) ?? [];
  if (!origin) throw badCursor();
  return { at: Number(at), origin, skip: Number(skip) };
}

async function byAttribute(scope: Scope, name: string, value: string, query: TraceQuery): Promise<Page<TraceMatch>> {
  const { store } = scope;
  const place = placeOf(query.cursor);
  const rings = await Promise.all(
    (await deploymentsFor(scope, query.network)).map(async ({ uid, name: network }) =>
      (await readOrigins(store, uid, place.at, 2 * PAGE_ORIGINS)).map((entry) => ({ ...entry, network })),
    ),
  );
  const entries = rings
    .flat()
    .filter(({ at, origin }) => at < place.at || origin <= (place.origin ?? origin))
    .sort((left, right) => right.at - left.at || (left.origin < right.origin ? 1 : -1));

  const items: TraceMatch[] = [];
  let bytes = 0;
  let read: Awaited<ReturnType<typeof readGiven>>[] = [];
  for (const [index, { origin, at, network }] of entries.entries()) {
    if (index % AT_ONCE === 0) {
      if (index >= PAGE_ORIGINS || bytes > PAGE_BYTES) return { items, next: `${at}-${origin}-0` };
      await scope.turn();
      read = await Promise.all(entries.slice(index, index + AT_ONCE).map((entry) => readGiven(store, entry.origin)));
    }
    const { given = [], bytes: size = 0 } = read[index % AT_ONCE] ?? {};
    bytes += size;
    const nodes = new Map<number, string>();
    for (const { node, attributes } of given) {
      for (const [offset, values] of attributes)
        if (Object.hasOwn(values, name) && String(values[name]) === value && !nodes.has(offset))
          nodes.set(offset, node);
    }
    for (const [nth, [offset, node]] of [...nodes].entries()) {
      if (origin === place.origin && nth < place.skip) continue;
      if (items.length === limitOf(query)) return { items, next: `${at}-${origin}-${nth}` };
      items.push({ trackingId: trackingId(origin, offset), network, node });
    }
  }
  return { items, next: null };
}

export async function searchTraces(scope: Scope, query: TraceQuery): Promise<Page<TraceMatch>> {
  const { key, attribute, value } = query;
  if (key !== undefined && attribute === undefined && value === undefined) return byKey(scope, key, query);
  if (key === undefined && attribute !== undefined && value !== undefined)
    return byAttribute(scope, attribute, value, query);
  throw badQuery();
}
