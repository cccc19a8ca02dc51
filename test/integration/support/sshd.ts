import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chown, mkdir, stat, writeFile } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { startService } from './service.ts';

export type TestSshd = Awaited<ReturnType<typeof startSshd>>;

/** The key of a test's host or user. */
export function sshKey(options = {}) {
  const pair = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256, ...options });
  const digest = createHash('sha256').update(Buffer.from(pair.public.split(' ')[1], 'base64'));
  return { ...pair, fingerprint: `SHA256:${digest.digest('base64').replace(/=+$/, '')}` };
}

/**
 * OpenSSH, serving only SFTP, from a config and keys of its own. It never runs as root, so it needs nothing of the
 * machine, and can sign in only the user that it runs as, by key. `userKeys` are more public keys to let in.
 */
export async function startSshd({ userKeys = [] as string[] } = {}) {
  const [hostKey, userKey] = [sshKey(), sshKey()];
  const service = await startService({
    tool: 'sshd',
    unprivileged: true,
    // systemd reports `nobody` as locked, and sshd signs in no locked account.
    account: 'daemon',
    async prepare({ dir }) {
      const config = [
        'ListenAddress 127.0.0.1',
        `HostKey ${dir}/host-key`,
        `AuthorizedKeysFile ${dir}/user-keys`,
        'PidFile none',
        'StrictModes no',
        'UsePAM no',
        'AuthenticationMethods publickey',
        'PermitUserRC no',
        'DisableForwarding yes',
        'Subsystem sftp internal-sftp',
        `ForceCommand internal-sftp -d ${dir}/files`,
      ];
      const files = { config, 'host-key': [hostKey.private], 'user-keys': [userKey.public, ...userKeys] };
      const { uid, gid } = await stat(dir);
      for (const [name, lines] of Object.entries(files)) {
        await writeFile(join(dir, name), `${lines.join('\n')}\n`, { mode: 0o600 });
      }
      await mkdir(join(dir, 'files'));
      for (const name of [...Object.keys(files), 'files']) await chown(join(dir, name), uid, gid);
    },
    args: ({ dir, port }) => ['-D', '-e', '-f', join(dir, 'config'), '-p', String(port)],
  });

  // Each connection is a process that outlives the listener, so an outage has to cut them from outside.
  const sockets = new Set<Socket>();
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port: service.port, noDelay: true });
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one);
      one.on('error', () => {}).on('close', () => sockets.delete(one) && other.destroy());
      one.pipe(other);
    }
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const cutting = (end: () => Promise<void>) => async () => {
    const ended = end();
    for (const socket of sockets) socket.destroy();
    await ended;
  };
  const { port } = relay.address() as { port: number };
  const { uid, gid } = await stat(service.dir);
  const user = execFileSync('id', ['-nu', String(uid)], { encoding: 'utf8' }).trim();

  return {
    ...service,
    port,
    /** The folder that a session starts in, and who must own what the server is to change. */
    home: join(service.dir, 'files'),
    owner: { uid, gid },
    /** The connection fields of `sftp-poll` and `sftp-write`. */
    settings: { host: '127.0.0.1', port, user, privateKey: userKey.private, hostKey: hostKey.fingerprint },
    kill: cutting(service.kill),
    restart: cutting(service.restart),
    stop: cutting(() => {
      relay.close();
      return service.stop();
    }),
  };
}
