import { execFile } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFile, chmod, mkdir, readdir, rename, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import ssh2 from 'ssh2';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { apiAt, chain, createTenant, ok, type TestNetwork } from '../support/fixtures.ts';
import { grant } from '../support/secrets.ts';
import { CLI, spawnServer, type TestServer } from '../support/server.ts';
import { type FilePlace, folderPlace, s3Place, sftpPlace } from './support/file-places.ts';
import { sshKey } from './support/sshd.ts';

const KINDS = ['folder', 'sftp', 's3'] as const;
const QUICK = { retry: { attempts: 1, delay: '20ms', maxDelay: '200ms' } };
const lockedKey = sshKey({ passphrase: 'dummy-phrase', cipher: 'aes256-ctr', rounds: 1 });

let folder: Awaited<ReturnType<typeof folderPlace>>;
let sftp: Awaited<ReturnType<typeof sftpPlace>>;
let places: Record<(typeof KINDS)[number], FilePlace>;
let server: TestServer;

beforeAll(async () => {
  let s3: FilePlace;
  // Were a node to heed these, its calls would fail.
  const env = { AWS_USE_FIPS_ENDPOINT: 'true', AWS_SESSION_TOKEN: 'dummy-token', AWS_EC2_METADATA_DISABLED: 'true' };
  [folder, sftp, s3, server] = await Promise.all([
    folderPlace(),
    sftpPlace({ userKeys: [lockedKey.public] }),
    s3Place(),
    spawnServer({ allowEgress: ['127.0.0.1/32'], env }),
  ]);
  places = { folder, sftp, s3 };
});

afterAll(async () => {
  await server?.stop();
  await Promise.all(Object.values(places ?? {}).map((place) => place.stop()));
});

const until = <Value>(look: () => Promise<Value>) => expect.poll(look, { timeout: 30_000, interval: 25 });

async function deploy(file) {
  const tenant = await createTenant(server);
  await grant(server, tenant, { folders: [folder.root] });
  return Object.assign(await tenant.deploy(file), { tenant });
}

const poller = (kind: string, path: string, fields = {}) => ({
  type: `${kind}-poll`,
  ...places[kind].settings(path),
  settle: '0s',
  ...fields,
});
const writer = (kind: string, path: string, fields = {}) => ({
  nodes: { intake: { type: 'external' }, step1: { type: `${kind}-write`, ...places[kind].settings(path), ...fields } },
  edges: [{ from: 'intake', to: 'step1', ...QUICK }],
});

const input = (network: TestNetwork) => network.edge('intake', 'step1');
const drained = (network: TestNetwork) => until(() => input(network)).toMatchObject({ depth: 0 });
const faults = async (network: TestNetwork) => (await network.deadLetters()).map(({ failure }) => failure.code).sort();

/** One whole poll, and all that it sent. */
async function poll(network: TestNetwork) {
  await network.send('tick');
  await drained(network);
  return network.receiveMessages((await network.edge('step1', 'out')).depth);
}
const bodies = async (network: TestNetwork) => (await poll(network)).map(({ body }) => body);

const testConnection = async (network: TestNetwork, node: object) =>
  ok(network.post('/test-connection', { file: chain(node as never), node: 'step1' }));

describe.each(KINDS)('%s', (kind) => {
  it('sends each matching file once, again when it changes, and reports one that is not text', async () => {
    const place = places[kind];
    const files = {
      'a.csv': 'a',
      'b é+%20.csv': '',
      'c.csv': Buffer.from('caf\xe9', 'latin1'),
      'deep/er/d.tsv': 'd',
      'e.csv.part': 'unfinished',
      '.hidden/f.csv': 'hidden',
      'g.txt': 'other',
    };
    for (const [name, content] of Object.entries(files)) await place.put(`once/${name}`, content);
    const fields = { glob: '**/*.{csv,tsv}*', order: 'name' };
    const network = await deploy(chain(poller(kind, 'once', fields), QUICK));
    const first = await poll(network);
    expect(first.map(({ body, attributes }) => [attributes.filePath, body])).toEqual([
      ['a.csv', 'a'],
      ['b é+%20.csv', ''],
      ['deep/er/d.tsv', 'd'],
    ]);
    expect(first[2].attributes).toMatchObject({ fileName: 'd.tsv', fileBytes: 1, fileModifiedAt: expect.any(String) });
    await place.put('once/a.csv', 'changed');
    expect(await bodies(network)).toEqual(['changed']);
    expect(await network.deadLetters()).toMatchObject([
      { failure: { code: 'NOT_TEXT', detail: expect.stringContaining('c.csv') } },
    ]);
    await network.redeploy(chain(poller(kind, 'once', { ...fields, charset: 'windows-1252' }), QUICK));
    expect(await bodies(network)).toEqual(['café']);
    expect(await testConnection(network, poller(kind, 'once', fields))).toMatchObject({
      ok: true,
      detail: expect.stringContaining('4 files'),
    });
  });

  it('copies a large binary file byte for byte, and deletes the original', async () => {
    const content = randomBytes(9 * 1024 * 1024 + 1);
    await places[kind].put('large/in/photo.raw', content);
    const file = chain([
      poller(kind, 'large/in', { sends: 'binary', after: 'delete' }),
      writer(kind, 'large/out', { fileName: 'new/{{ attributes.fileName }}' }).nodes.step1,
    ]);
    delete file.nodes.out;
    file.edges.pop();
    await (await deploy(file)).send('tick');
    await until(() => places[kind].names('large')).toEqual(['out/new/photo.raw']);
    expect(hash('sha256', await places[kind].get('large/out/new/photo.raw'))).toBe(hash('sha256', content));
  });

  it('keeps names inside the folder, and follows the rule for one that is taken', async () => {
    const named = (name: string, body: string) => ({ body, attributes: { name } });
    const fileName = '{{ attributes.name }}';
    const network = await deploy(writer(kind, 'names/out', { fileName }));
    await network.send(named('a.txt', '1'), named('a.txt', '1'), named('a.txt', '2'), named('x/../../y', '3'));
    await network.send(named('..', '4'), named('../z', '5'), named('', '6'), named('b.txt', ''));
    await drained(network);
    expect(await faults(network)).toEqual(['BAD_FILE_NAME', 'BAD_FILE_NAME', 'BAD_FILE_NAME', 'FILE_EXISTS']);
    expect(String(await places[kind].get('names/out/a.txt'))).toBe('1');
    for (const ifExists of ['keep-both', 'replace']) {
      await network.redeploy(writer(kind, 'names/out', { fileName, ifExists }));
      await network.send(named('a.txt', ifExists));
      await drained(network);
    }
    const names = await places[kind].names('names');
    const contents = await Promise.all(names.map(async (name) => String(await places[kind].get(`names/${name}`))));
    expect(names.map((name, index) => [name.replace(/\.[\da-f]{16}\./, '.TAG.'), contents[index]])).toEqual([
      ['out/a.TAG.txt', 'keep-both'],
      ['out/a.txt', 'replace'],
      ['out/b.txt', ''],
      ['out/x%2F..%2F..%2Fy', '3'],
    ]);
  });
});

it('loses and repeats nothing through an outage and a kill -9, and moves a file only after its commit', async () => {
  const names = Array.from({ length: 24 }, (_, index) => String(index).padStart(3, '0'));
  const each = <Result>(work: (kind: string, index: number) => Promise<Result>) => Promise.all(KINDS.map(work));
  const written = async (kind: string) => (await places[kind].names('crash/out')).length;
  const pollers = await each(async (kind) => {
    const put = (some: string[]) => Promise.all(some.map((name) => places[kind].put(`crash/in/${name}`, name)));
    await put(names.slice(0, 12));
    const fields = { glob: '**', order: 'name', after: 'move', moveTo: 'done' };
    const file = chain(poller(kind, 'crash/in', fields), QUICK);
    // The first page fills this edge, which holds the poll between that commit and the moves.
    file.edges[1].maxDepth = 1;
    const network = await deploy(file);
    await network.send('tick');
    await until(async () => (await network.edge('step1', 'out')).depth).toBeGreaterThan(0);
    await put(names.slice(12));
    await network.send('tick');
    expect(await places[kind].names('crash/in')).toEqual(names);
    return network;
  });
  const writers = await each((kind) => deploy(writer(kind, 'crash/out', { fileName: '{{ body.n }}' })));
  const messages = names.map((n) => JSON.stringify({ n }));

  const received = await each(async (kind, index) => {
    await writers[index].send(...messages.slice(0, 4));
    await until(() => written(kind)).toBeGreaterThan(0);
    await places[kind].down();
    await writers[index].send(...messages.slice(4));
    const first = await pollers[index].receive((await pollers[index].edge('step1', 'out')).depth);
    for (const network of [pollers[index], writers[index]]) {
      await until(() => input(network)).toMatchObject({ state: 'waiting' });
    }
    return first;
  });
  await each((kind) => places[kind].up());
  await until(() => written('s3')).toBeGreaterThan(5);
  await server.restart();

  await each(async (kind, index) => {
    const rest = await pollers[index].receive(names.length - received[index].length);
    expect([...received[index], ...rest]).toEqual(names);
    await Promise.all([drained(pollers[index]), drained(writers[index])]);
    expect(await bodies(pollers[index])).toEqual([]);
    // On S3 a move is a copy and a delete, and a crash between the two leaves a second, tagged copy.
    const moved = (await places[kind].names('crash/in')).filter((name) => kind !== 's3' || !/^done.*\./.test(name));
    expect(moved).toEqual(names.map((name) => `done/${name}`));
    const out = await places[kind].names('crash/out');
    expect(out).toEqual(names);
    expect(await Promise.all(out.map(async (name) => String(await places[kind].get(`crash/out/${name}`))))).toEqual(
      messages,
    );
    expect([...(await faults(pollers[index])), ...(await faults(writers[index]))]).toEqual([]);
  });
});

describe('SFTP', () => {
  it('sends one complete message for an upload that pauses half-way, then finishes and is renamed', async () => {
    const path = join(sftp.root, 'paused/report.csv');
    await sftp.put('paused/report.csv.filepart', 'first half, ');
    const network = await deploy(chain(poller('sftp', 'paused', { settle: '200ms' }), QUICK));
    expect(await bodies(network)).toEqual([]);
    await appendFile(`${path}.filepart`, 'second half');
    await rename(`${path}.filepart`, path);
    expect(await bodies(network)).toEqual(['first half, second half']);
    expect(await bodies(network)).toEqual([]);
  });

  it('reports once what it may not read or delete, and catches up when it may', async () => {
    for (const name of ['a', 'b']) await sftp.put(`rights/${name}`, name);
    const at = (name: string) => join(sftp.root, 'rights', name);
    await Promise.all([chmod(at('a'), 0), chmod(at('.'), 0o555)]);
    const network = await deploy(chain(poller('sftp', 'rights', { after: 'delete' }), QUICK));
    expect([await bodies(network), await bodies(network)]).toEqual([['b'], []]);
    await Promise.all([chmod(at('a'), 0o644), chmod(at('.'), 0o755)]);
    expect(await bodies(network)).toEqual(['a']);
    expect(await faults(network)).toEqual(['FILE_DENIED', 'FILE_LEFT']);
    expect(await sftp.names('rights')).toEqual([]);
  });

  it('shows the host key to pin, and signs in only when it matches', async () => {
    const network = await deploy(chain());
    const tried = (fields: object) => testConnection(network, poller('sftp', '.', fields));
    const { hostKey } = sftp.sshd.settings;
    const refusal = (code: string) => ({ ok: false, failure: { code } });
    expect(await tried({ hostKey: undefined })).toMatchObject({
      failure: { code: 'HOST_KEY_UNKNOWN', fix: expect.stringContaining(hostKey) },
    });
    expect(await tried({ hostKey: lockedKey.fingerprint })).toMatchObject(refusal('HOST_KEY_CHANGED'));
    expect(await tried({ privateKey: sshKey().private })).toMatchObject(refusal('LOGIN_REFUSED'));
    expect(await tried({ privateKey: lockedKey.private })).toMatchObject(refusal('BAD_PRIVATE_KEY'));
    expect(await tried({ privateKey: lockedKey.private, passphrase: 'dummy-phrase' })).toMatchObject({ ok: true });
    expect(await tried({ folder: 'none' })).toMatchObject(refusal('FILE_MISSING'));
  });

  // Only a root sshd can check a password, and then only that of a real account.
  it.each(['password', 'keyboard-interactive'])(
    'gives a password by %s, to no server but the pinned one',
    async (method) => {
      const key = sshKey();
      const heard: string[] = [];
      const other = new ssh2.Server({ hostKeys: [key.private] }, (client) => {
        client.on('error', () => {});
        client.on('authentication', (login) => {
          const hear = (password: string) => heard.push(password) && login.reject();
          if (login.method !== method) login.reject();
          else if (login.method === 'password') hear(login.password);
          else if (login.method === 'keyboard-interactive') login.prompt('Password:', ([answer]) => hear(answer));
        });
      }).listen(0, '127.0.0.1');
      onTestFinished(() => void other.close());
      await once(other, 'listening');
      const network = await deploy(chain());
      const fields = {
        port: (other.address() as { port: number }).port,
        privateKey: undefined,
        password: 'dummy-word',
      };
      await testConnection(network, poller('sftp', '.', fields));
      expect(heard).toEqual([]);
      await testConnection(network, poller('sftp', '.', { ...fields, hostKey: key.fingerprint }));
      expect(heard).toEqual(['dummy-word']);
    },
  );
});

it("obeys the tenant's egress rules, and waits out a wrong S3 key", async () => {
  const network = await deploy(writer('s3', 'refused', { secretAccessKey: 'dummy-wrong' }));
  await network.send('waits');
  await until(() => input(network)).toMatchObject({ state: 'waiting', depth: 1, deadLetters: 0 });
  const operator = apiAt(server.url, server.adminKey);
  await ok(operator.patch(`/v1/tenants/${network.tenant.name}`, { egress: { allow: [], deny: ['127.0.0.1/32'] } }));
  for (const kind of ['sftp', 's3']) {
    await until(() => testConnection(network, poller(kind, '.'))).toMatchObject({
      failure: { code: 'EGRESS_REFUSED' },
    });
  }
});

describe('a local folder', () => {
  it('is used only within a grant, whatever links and dots say', async () => {
    const outside = `${folder.root}-not`;
    await mkdir(outside);
    await writeFile(join(outside, 'private'), 'private');
    await folder.put('links/own', 'own');
    await symlink(outside, join(folder.root, 'links/out'));
    await symlink(join(outside, 'private'), join(folder.root, 'links/file'));
    const network = await deploy(chain(poller('folder', 'links', { glob: '**', after: 'move', moveTo: 'out' }), QUICK));
    expect(await bodies(network)).toEqual(['own']);
    expect(await faults(network)).toEqual(['FILE_LEFT']);
    for (const path of [outside, `${folder.root}/../granted-not`, `${folder.root}/links/out`, `${outside}/none`]) {
      const { failure } = await testConnection(network, poller('folder', '', { folder: path }));
      expect(failure.code).toBe('FOLDER_NOT_GRANTED');
    }
    const sink = await deploy(writer('folder', 'links', { fileName: '{{ body.in }}/new/x', ifExists: 'replace' }));
    await sink.send('{"in":"out"}');
    await drained(sink);
    expect(await faults(sink)).toEqual(['FOLDER_NOT_GRANTED']);
    await sink.redeploy(writer('folder', 'links', { fileName: 'file', ifExists: 'replace' }));
    await sink.send('replaces the link');
    await drained(sink);
    expect(String(await folder.get('links/file'))).toBe('replaces the link');
    expect([await readdir(outside), String(await folder.get('../granted-not/private'))]).toEqual([
      ['private'],
      'private',
    ]);
  });

  it('is granted to `millrace run` by --allow-folder', async () => {
    await folder.put('run/a.txt', 'from a file');
    const file = chain(poller('folder', 'run', { settle: '100ms' }), QUICK);
    file.nodes.intake = { type: 'timer', every: '1h' };
    await writeFile(join(folder.dir, 'run.json'), JSON.stringify(file));
    const args = [CLI, 'run', 'run.json', '--fire', 'intake', '--allow-folder', 'granted'];
    expect((await promisify(execFile)(process.execPath, args, { cwd: folder.dir })).stdout).toBe('from a file\n');
  });
});
