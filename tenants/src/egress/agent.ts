import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { MillraceError } from '@millrace/engine';
import ipaddr from 'ipaddr.js';
import type { Agent } from 'undici';
import { mayReach, type Rules } from './guard.ts';

export const CONNECT_MS = 10_000;

/** What a name resolved to is left out: it would map the operator's network for the tenant. */
export const refused = (host: string): MillraceError =>
  new MillraceError('EGRESS_REFUSED', `${host} is out of this tenant's reach, by its egress rules or --allow-egress.`, {
    kind: 'forbidden',
    fix: `Have the operator add it to the tenant's rules or, if it has none, start the server with --allow-egress ${isIP(host) ? ipaddr.process(host) : 'and a CIDR range that holds its address'}.`,
  });

/** The socket gets the very addresses that were checked, so a name cannot change its answer in between. */
export const guardedLookup =
  (rules: () => Rules): LookupFunction =>
  (host, options, done) =>
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const addresses = found.filter(({ address }) => mayReach(address, rules()));
      const [first] = addresses;
      if (!first) return done(refused(host), []);
      return options.all ? done(null, addresses) : done(null, first.address, first.family);
    });

/** A connection pool that checks every socket before opening it. undici loads on first use. */
export async function guardedAgent(rules: () => Rules): Promise<Agent> {
  const { Agent, buildConnector } = await import('undici');
  const connect = buildConnector({ lookup: guardedLookup(rules), timeout: CONNECT_MS });
  return new Agent({
    connect(options, done) {
      // Node looks up names only, so a literal address has to be checked here.
      const { hostname } = options;
      if (isIP(hostname) && !mayReach(hostname, rules())) queueMicrotask(() => done(refused(hostname), null));
      else connect(options, done);
    },
  });
}
