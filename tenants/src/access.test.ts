import { expect, it } from 'vitest';
import { may, mayGrant, ROLES } from './access.ts';

const NEEDS = ['read', 'bulk', 'exchange', 'operate', 'administer', 'own', 'operator'];
const tenant = { id: 'acme' };
const nodeGrant = { network: 'orders', node: 'ship' };
const here = { tenant, ...nodeGrant };
const keyWith = (grant) => ({ kind: 'key', id: 'key', tenant, grant });
const rights = (principal, place) => NEEDS.filter((need) => may(principal, need, place));

it.each([
  ['read_only', ['read', 'bulk'], []],
  ['user', ['read', 'bulk', 'exchange', 'operate'], []],
  ['admin', ['read', 'bulk', 'exchange', 'operate', 'administer'], ['read_only', 'user', 'admin']],
  ['owner', ['read', 'bulk', 'exchange', 'operate', 'administer', 'own'], ['read_only', 'user', 'admin', 'owner']],
])('gives %s its rights in its own tenant, and none elsewhere', (role, needs, grantable) => {
  const principal = keyWith({ role });
  expect(rights(principal, here)).toEqual(needs);
  expect(rights(principal, { ...here, tenant: { id: 'other' } })).toEqual([]);
  expect(rights(principal)).toEqual([]);
  expect(mayGrant(principal, { role: 'read_only' }, { id: 'other' })).toBe(false);
  const person = { kind: 'person', roles: new Map(Object.entries({ acme: role, own: 'owner' })) };
  expect(rights(person, here)).toEqual(needs);
  expect(rights(person, { ...here, tenant: { id: 'other' } })).toEqual([]);
  expect(ROLES.filter((other) => mayGrant(principal, { role: other }, tenant))).toEqual(grantable);
  expect(mayGrant(principal, nodeGrant, tenant)).toBe(grantable.length > 0);
});

it("lets a node's key exchange messages at that node alone, and download bodies", () => {
  const principal = keyWith(nodeGrant);
  expect(rights(principal, here)).toEqual(['bulk', 'exchange']);
  expect(rights(principal, { ...here, node: 'review' })).toEqual(['bulk']);
  expect(rights(principal, { ...here, network: 'returns' })).toEqual(['bulk']);
  expect(rights(principal, { ...here, tenant: { id: 'other' } })).toEqual([]);
  expect(mayGrant(principal, nodeGrant, tenant)).toBe(false);
});

it('lets the operator do everything', () => {
  expect(rights({ kind: 'operator' }, here)).toEqual(NEEDS);
  expect(mayGrant({ kind: 'operator' }, { role: 'owner' }, tenant)).toBe(true);
});
