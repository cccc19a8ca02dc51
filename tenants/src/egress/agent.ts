import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { MillraceError } from '@millrace/engine';
import ipaddr from 'ipaddr.js';
import type { Agent } from 'undici';
import { type AllowList, mayReach } from './guard.ts';

const CONNECT_MS = 10_000;

/** What a name resolved to is left out: it would map the operator's network for the tenant. */
const refused = (host: string): MillraceError =>
  new MillraceError('EGRESS_REFUSED', `${host} is not a public address, and --allow-egress does not cover it.`, {
    kind: 'forbidden',
    fix: `Have the operator start the server with --allow-egress ${isIP(host) ? ipaddr.process(host) : 'and a CIDR range that holds its address'}.`,
  });

/** The socket gets the very addresses that were checked, so a name cannot change its answer in between. */
const guardedLookup =
  (allowed: AllowList): LookupFunction =>
  (host, options, done) =>
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const addresses = found.filter(({ address }) => mayReach(address, allowed));
      const [first] = addresses;
      if (!first) return done(refused(host), []);
      return options.all ? done(null, addresses) : done(null, first.address, first.family);
    });

/** A connection pool that checks every socket before opening it. undici loads on first use. */
export async function guardedAgent(allowed: AllowList): Promise<Agent> {
  const { Agent, buildConnector } = await import('undici');
  const connect = buildConnector({ lookup: guardedLookup(allowed), timeout: CONNECT_MS });
  return new Agent({
    connect(options, done) {
      // Node looks up names only, so a literal address has to be checked here.
      const { hostname } = options;
      if (isIP(hostname) && !mayReach(hostname, allowed)) queueMicrotask(() => done(refused(hostname), null));
      else connect(options, done);
    },
  });
}
