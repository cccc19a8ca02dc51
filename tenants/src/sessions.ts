import type { Landing } from '@millrace/engine';
import type { Person, Principal } from './access.ts';
import { hashOf, newToken, sameHash } from './keys.ts';
import type { PassKind, PassOwner, PassRecord } from './store/records.ts';
import type { Store } from './store/store.ts';

const LIFE_MS: Readonly<Record<PassKind, number>> = { link: 15 * 60_000, session: 7 * 24 * 3_600_000 };

/** Only its hash is stored, so this is the one time that `token` can be seen. */
export interface Pass {
  readonly token: string;
  readonly expiresAt: string;
}

/** How to find what an owner may do now. */
interface Owners {
  readonly adminHash: string;
  key(id: string): Promise<Principal | undefined>;
  person(id: string): Promise<Person | undefined>;
}

/** Browser sessions, and the one-time links that start them. Each names its owner, and holds no rights of its own. */
export class Sessions {
  readonly #store: Store;
  readonly #owners: Owners;

  constructor(store: Store, owners: Owners) {
    this.#store = store;
    this.#owners = owners;
  }

  createLink(principal: Principal, landing?: Landing): Promise<Pass> {
    return this.#issue('link', principal, landing);
  }

  /** Uses the link up. */
  async redeemLink(token: string): Promise<{ principal: Principal; landing?: Landing } | undefined> {
    const record = await this.#store.takePass('link', hashOf(token));
    const principal = record && (await this.#principalOf(record.owner, token));
    return principal && { principal, landing: record?.landing };
  }

  start(principal: Principal): Promise<Pass> {
    return this.#issue('session', principal);
  }

  async authenticate(token: string): Promise<Principal | undefined> {
    const record = await this.#store.pass('session', hashOf(token));
    return record && this.#principalOf(record.owner, token);
  }

  async end(token: string): Promise<void> {
    await this.#store.takePass('session', hashOf(token));
  }

  async #issue(kind: PassKind, principal: Principal, landing?: Landing): Promise<Pass> {
    const token = newToken();
    const record: PassRecord = { format: 1, owner: this.#ownerOf(principal, token), landing };
    await this.#store.addPass(kind, hashOf(token), record, LIFE_MS[kind]);
    return { token, expiresAt: new Date(Date.now() + LIFE_MS[kind]).toISOString() };
  }

  #ownerOf(principal: Principal, token: string): PassOwner {
    if (principal.kind === 'operator') return { kind: 'operator', seal: this.#sealOf(token) };
    const { id } = principal;
    return principal.kind === 'key' ? { kind: 'key', id } : { kind: 'person', id, stamp: principal.stamp };
  }

  async #principalOf(owner: PassOwner, token: string): Promise<Principal | undefined> {
    if (owner.kind === 'key') return this.#owners.key(owner.id);
    if (owner.kind === 'person') {
      const person = await this.#owners.person(owner.id);
      return person?.stamp === owner.stamp ? person : undefined;
    }
    return owner.kind === 'operator' && sameHash(owner.seal, this.#sealOf(token)) ? { kind: 'operator' } : undefined;
  }

  /** With the token mixed in, Redis holds nothing that a guess at the admin key could be checked against. */
  #sealOf(token: string): string {
    return hashOf(`${token} ${this.#owners.adminHash}`);
  }
}
