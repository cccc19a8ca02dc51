import { isIP } from 'node:net';
import { type EgressRules, MillraceError } from '@millrace/engine';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Range = readonly [Address, number];

export interface Rules {
  readonly allow: readonly Range[];
  readonly deny: readonly Range[];
}

/** The only part of IPv6 that is handed out for public use. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's host agent: a public number that only ever leads to the machine's own host. */
const AZURE_HOST = ipaddr.parseCIDR('168.63.129.16/32');

const within = (address: Address, [base, bits]: Range): boolean =>
  address.kind() === base.kind() && address.match(base, bits);

const isPublic = (address: Address): boolean =>
  address.range() === 'unicast' &&
  (address.kind() === 'ipv6' ? within(address, GLOBAL_IPV6) : !within(address, AZURE_HOST));

function parseRange(text: string, source: string): Range {
  const [, base = '', bits] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  // `isIP` is strict where ipaddr.js would read "010.0.0.0" as octal and "10.1" as an address.
  if (isIP(base) && ipaddr.isValid(base)) {
    const address = ipaddr.parse(base);
    const width = address.toByteArray().length * 8;
    if (address.range() !== 'ipv4Mapped' && Number(bits ?? width) <= width) return [address, Number(bits ?? width)];
  }
  throw new MillraceError('BAD_EGRESS_RANGE', `${source} has ${JSON.stringify(text)}, which is not a CIDR range.`, {
    fix: 'Give addresses or ranges, not host names, and IPv4 in its own form: 127.0.0.1,10.0.0.0/8,fd00::/8.',
  });
}

/** A bare address is a range of one. Blank entries are skipped. `source` says where the rules were written. */
export function parseRules({ allow = [], deny = [] }: Partial<EgressRules>, source = 'An egress rule'): Rules {
  const parse = (ranges: readonly string[]): Range[] =>
    ranges.filter((range) => range.trim()).map((range) => parseRange(range.trim(), source));
  return { allow: parse(allow), deny: parse(deny) };
}

/** The prefix length of the narrowest range that holds the address, or -1. */
const narrowest = (address: Address, ranges: readonly Range[]): number =>
  Math.max(-1, ...ranges.filter((range) => within(address, range)).map(([, bits]) => bits));

/** Whether a tenant may connect to this IP address. Where no rule speaks of it, it must be public. */
export function mayReach(address: string, { allow, deny }: Rules): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  const denied = narrowest(parsed, deny);
  return narrowest(parsed, allow) > denied || (denied < 0 && isPublic(parsed));
}
