import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import { writeCertificate } from './certificate.ts';
import { type Service, startService } from './service.ts';

export interface SqlServer extends Service {
  /** The fields of a node that connects to it, over TLS. */
  readonly settings: {
    dialect: string;
    host: string;
    port: number;
    database: string;
    user: string;
    password: string;
    ca: string;
  };
  /** The key of `settings.ca`, which the server also accepts as a client's certificate. */
  readonly key: string;
  /** Runs statements on a new connection. Gives the rows of the last, with each value as text or null. */
  sql(text: string): Promise<(string | null)[][]>;
}

const LOGIN = { host: '127.0.0.1', database: 'postgres', user: 'millrace', password: 'postgres-test-password' };

async function run(port: number, text: string) {
  const client = new pg.Client({ ...LOGIN, port, ssl: false, types: { getTypeParser: () => String } });
  client.on('error', () => {});
  await client.connect();
  const results = await client.query({ text, rowMode: 'array' }).finally(() => client.end());
  return [results].flat().at(-1)?.rows ?? [];
}

/** PostgreSQL with a superuser who has a password. Its time zone and date style are unusual on purpose. */
export async function startPostgres(): Promise<SqlServer> {
  let pem = { cert: '', key: '' };
  const service = await startService({
    tool: 'postgres',
    program: 'postgres',
    unprivileged: true,
    killSignal: 'SIGQUIT',
    async prepare({ dir, run }) {
      pem = await writeCertificate(dir);
      await writeFile(join(dir, 'password'), LOGIN.password);
      const flags = ['--pwfile=password', '--auth=scram-sha-256', '--encoding=UTF8', '--no-locale', '--no-sync'];
      await run('initdb', ['-D', 'data', '-U', LOGIN.user, ...flags]);
    },
    args: ({ dir, port }) => [
      ...['-D', 'data', '-h', LOGIN.host, '-p', String(port), '-k', '', '-F'],
      ...['--timezone=Asia/Kathmandu', '--datestyle=German', '--ssl=on', `--ssl_key_file=${dir}/server.key`],
      ...[`--ssl_cert_file=${dir}/server.crt`, `--ssl_ca_file=${dir}/server.crt`],
    ],
    ready: ({ port }) => run(port, 'SELECT 1'),
  });
  const settings = { dialect: 'postgres', ...LOGIN, port: service.port, ca: pem.cert };
  return { ...service, settings, key: pem.key, sql: (text) => run(service.port, text) };
}
