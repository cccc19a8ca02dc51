import { execFile } from 'node:child_process';
import { chmod, chown, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Writes `server.crt` and `server.key`, self-signed for 127.0.0.1 alone, for the owner of `dir`. Gives both in PEM. */
export async function writeCertificate(dir: string) {
  const [cert, key] = [join(dir, 'server.crt'), join(dir, 'server.key')];
  await promisify(execFile)('openssl', [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '2'],
    ...['-subj', '/CN=millrace', '-addext', 'subjectAltName=IP:127.0.0.1', '-out', cert, '-keyout', key],
  ]);
  const { uid, gid } = await stat(dir);
  await chown(key, uid, gid);
  await chmod(key, 0o600);
  return { cert: await readFile(cert, 'utf8'), key: await readFile(key, 'utf8') };
}
