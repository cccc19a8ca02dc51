import type { DeadLetterApi } from '../api.ts';
import { received } from '../external/received.ts';
import { draftsOf } from '../external/sending.ts';
import { MillraceError } from '../model/errors.ts';
import type { DeadLetter } from '../model/wire.ts';
import type { Deployment, LiveEdge } from '../networks/deployment.ts';
import { noSuch } from '../networks/errors.ts';
import { messageId } from '../runtime/ids.ts';
import { Outbox } from '../runtime/outbox.ts';
import type { Scope } from '../scope.ts';
import { deleteLetters, readLetters, replaceLetter, type StoredLetter } from '../store/letters.ts';
import { isSerial, limitOf, numberCursor } from './paging.ts';

const AT_ONCE = 500;

function shown({ store }: Scope, { graph }: Deployment, letter: StoredLetter): DeadLetter {
  const { id, envelope, failure, attempts } = letter;
  const edge = graph.edges.get(letter.edge);
  const [from, to] = edge ? [edge.from.name, edge.to.name] : [letter.from, letter.to];
  const message = received(store.tenant, { ...envelope, source: from, attempt: Math.max(attempts, 1) });
  return { id, from, to, message, error: failure.detail, failure, attempts };
}

async function find({ store }: Scope, { uid }: Deployment, id: string): Promise<StoredLetter> {
  const [letter] = isSerial(id) ? (await readLetters(store, uid, { ids: [id], limit: 1 })).letters : [];
  if (!letter) throw noSuch('dead letter', id);
  return letter;
}

/** The letters among `ids`, or all that there are now, oldest first and some at a time. */
async function* inParts({ store }: Scope, networkUid: string, ids?: readonly string[]): AsyncGenerator<StoredLetter[]> {
  let rest = ids && [...new Set(ids.filter(isSerial))].sort((left, right) => Number(left) - Number(right));
  let after: string | undefined;
  let upTo: string | undefined;
  for (;;) {
    const asked = rest?.slice(0, AT_ONCE);
    const { letters, more, last } = await readLetters(store, networkUid, { ids: asked, after, upTo, limit: AT_ONCE });
    upTo ??= last;
    after = more || !asked ? letters.at(-1)?.id : asked.at(-1);
    rest = rest?.filter((id) => Number(id) > Number(after));
    if (letters.length > 0) yield letters;
    if (rest ? rest.length === 0 : !more) return;
  }
}

const edgeIsGone = ({ id, from, to }: StoredLetter): MillraceError =>
  new MillraceError(
    'EDGE_GONE',
    `Dead letter ${id} came from the edge ${from} → ${to}, which the network no longer has.`,
    {
      kind: 'conflict',
      fix: 'Deploy that edge again and replay it, or delete the dead letter. Any others have been replayed.',
    },
  );

/** A source goes on from where it has read to, so its next outputs must not take the ids of those that it has sent. */
const idOnReplay = ({ uid, to }: LiveEdge, { id, envelope }: StoredLetter): string =>
  to.nodeType.category === 'source' ? messageId(`${envelope.id} replayed`, uid, Number(id)) : envelope.id;

/** Moves letters to the tails of their edges. They count toward the quota already, so no limit holds them back. */
async function replayPart(
  scope: Scope,
  deployment: Deployment,
  part: readonly StoredLetter[],
): Promise<StoredLetter[]> {
  const outbox = new Outbox(deployment, { as: 'replayed' });
  const letters = part.filter((letter) => {
    const edge = deployment.graph.edges.get(letter.edge);
    if (edge) outbox.put(edge, { ...letter.envelope, id: idOnReplay(edge, letter), hops: 0 });
    return edge !== undefined;
  });
  const takeLetters = letters.map(({ id, revision }) => ({ id, revision }));
  const { uid: networkUid, guard } = deployment;
  const outcome = await scope.commit({ networkUid, guard, ...outbox.contents(), takeLetters });
  if (!outcome.refused) return letters;
  const current = await readLetters(scope.store, networkUid, { ids: part.map(({ id }) => id), limit: AT_ONCE });
  return replayPart(scope, deployment, current.letters);
}

export function deadLetterApi(scope: Scope, network: string): DeadLetterApi {
  const { store, deployments } = scope;
  return {
    async list(page) {
      const deployment = await deployments.current(network);
      const after = numberCursor(page)?.toString();
      const { letters, more } = await readLetters(store, deployment.uid, { after, limit: limitOf(page) });
      return {
        items: letters.map((letter) => shown(scope, deployment, letter)),
        next: (more && letters.at(-1)?.id) || null,
      };
    },
    async get(id) {
      const deployment = await deployments.current(network);
      return shown(scope, deployment, await find(scope, deployment, id));
    },
    edit: (id, change) =>
      scope.withUploads(async (uploads) => {
        const deployment = await deployments.current(network);
        const [draft] = await draftsOf([change], uploads);
        for (;;) {
          const letter = await find(scope, deployment, id);
          const edited = { ...letter, envelope: { ...letter.envelope, body: draft?.body ?? '' } };
          if (await replaceLetter(store, deployment.uid, edited)) return shown(scope, deployment, edited);
        }
      }),
    async replay(ids) {
      let replayed = 0;
      let stranded: StoredLetter | undefined;
      for await (const part of inParts(scope, (await deployments.current(network)).uid, ids)) {
        await deployments.use(network, async (deployment) => {
          replayed += (await replayPart(scope, deployment, part)).length;
          stranded ??= part.find(({ edge }) => !deployment.graph.edges.has(edge));
        });
      }
      if (stranded && (ids || replayed === 0)) throw edgeIsGone(stranded);
      return { replayed };
    },
    async remove(ids) {
      const { uid } = await deployments.current(network);
      let deleted = 0;
      for await (const part of inParts(scope, uid, ids))
        deleted += await deleteLetters(
          store,
          uid,
          part.map(({ id }) => id),
        );
      return { deleted };
    },
  };
}
