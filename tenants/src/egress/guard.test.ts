import { expect, it } from 'vitest';
import { mayReach, parseRules } from './guard.ts';

const reachable = (addresses, ranges = []) =>
  addresses.split(' ').filter((address) => mayReach(address, parseRules({ allow: ranges })));

it('allows public addresses, right up to the edges of the private ranges', () => {
  const addresses = '8.8.8.8 11.0.0.0 172.15.255.255 172.32.0.0 100.128.0.0 ::ffff:8.8.8.8 2606:4700::1111';
  expect(reachable(addresses)).toEqual(addresses.split(' '));
});

it.each([
  ['this machine', '127.0.0.1 127.255.255.254 0.0.0.0 0.1.2.3 ::1 ::'],
  ['private networks', '10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 fc00::1 fec0::1'],
  ['link-local addresses', '169.254.0.1 fe80::1 fe80::1%eth0'],
  ["clouds' metadata services", '169.254.169.254 fd00:ec2::254 100.100.100.200 192.0.0.192 168.63.129.16'],
  ['reserved and multicast ranges', '198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 ff02::1 2001:db8::1'],
  ['IPv4 inside IPv6', '::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1 ::7f00:1 64:ff9b::a00:1 2002:a00:1:: 2001::a00:1'],
  ['what is not an address', 'localhost 8.8 134744072 010.8.8.8 '],
])('refuses %s', (_, addresses) => {
  expect(reachable(addresses)).toEqual([]);
});

it("allows the operator's ranges and nothing beside them", () => {
  const ranges = [' 10.1.0.0/16 ', '', '127.0.0.1', 'fd00::/8'];
  const inside = '10.1.0.0 10.1.255.255 ::ffff:10.1.2.3 127.0.0.1 fd12::1 8.8.8.8';
  expect(reachable(inside, ranges)).toEqual(inside.split(' '));
  expect(reachable('10.0.255.255 10.2.0.0 127.0.0.2 ::1 fc00::1', ranges)).toEqual([]);
  expect(reachable('10.0.0.1 ::ffff:10.0.0.1', ['::/0'])).toEqual([]);
});

it.each(['localhost', '*', '10.1', '010.0.0.0/8', '10.0.0.0/', '10.0.0.0/33', '::1/129', '::ffff:10.0.0.0/104'])(
  'refuses %s as a range, naming the flag',
  (range) => {
    expect(() => parseRules({ allow: [range] }, '--allow-egress')).toThrow(`--allow-egress has "${range}"`);
  },
);

it('lets the narrowest rule decide, and deny win a tie', () => {
  const rules = parseRules({
    allow: ['10.0.0.0/8', '10.1.2.3', '8.8.8.8', '192.168.0.0/16'],
    deny: ['0.0.0.0/0', '10.1.0.0/16', '192.168.0.0/16'],
  });
  const addresses = ['10.2.0.1', '10.1.0.1', '::ffff:10.1.0.1', '10.1.2.3', '8.8.8.8', '1.1.1.1', '192.168.0.1'];
  expect(addresses.filter((address) => mayReach(address, rules))).toEqual(['10.2.0.1', '10.1.2.3', '8.8.8.8']);
});
