import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { writeCertificate } from './certificate.ts';
import type { SqlServer } from './postgres.ts';
import { startService } from './service.ts';

const LOGIN = { host: '127.0.0.1', database: 'shop', user: 'millrace', password: 'mariadb-test-password' };
const SMALL = ['--innodb-log-file-size=8M', '--innodb-buffer-pool-size=32M', '--innodb-flush-log-at-trx-commit=2'];

const SETUP = `CREATE DATABASE IF NOT EXISTS ${LOGIN.database} CHARACTER SET utf8mb4;
GRANT ALL ON *.* TO ${LOGIN.user}@'${LOGIN.host}' IDENTIFIED BY '${LOGIN.password}' WITH GRANT OPTION;
`;

async function run(port: number, text: string) {
  const client = await createConnection({ ...LOGIN, port, multipleStatements: true });
  client.on('error', () => {});
  const [results] = await client
    .query({
      sql: `SET sql_mode = 'ANSI_QUOTES'; ${text}`,
      rowsAsArray: true,
      typeCast: (field) => field.string('utf8'),
    })
    .finally(() => client.end());
  const last = (results as unknown[]).at(-1);
  return Array.isArray(last) ? last : [];
}

/** MariaDB, with an unusual time zone and no strict mode. In `sql`, double quotes are for names. */
export async function startMariadb(): Promise<SqlServer> {
  let pem = { cert: '', key: '' };
  const service = await startService({
    tool: 'mariadb',
    unprivileged: true,
    async prepare({ dir, run }) {
      pem = await writeCertificate(dir);
      await writeFile(join(dir, 'setup.sql'), SETUP);
      await run('mariadb-install-db', [
        '--no-defaults',
        `--datadir=${dir}/data`,
        '--skip-test-db',
        '--skip-name-resolve',
        ...SMALL,
      ]);
    },
    args: ({ dir, port }) => [
      ...['--no-defaults', `--datadir=${dir}/data`, `--socket=${dir}/socket`, `--init-file=${dir}/setup.sql`],
      ...[`--bind-address=${LOGIN.host}`, `--port=${port}`, '--skip-name-resolve', ...SMALL],
      ...['--default-time-zone=+05:45', '--sql-mode=', '--max-allowed-packet=4M'],
      ...[`--ssl-cert=${dir}/server.crt`, `--ssl-key=${dir}/server.key`, `--ssl-ca=${dir}/server.crt`],
    ],
    ready: ({ port }) => run(port, 'SELECT 1'),
  });
  const settings = { dialect: 'mysql', ...LOGIN, port: service.port, ca: pem.cert };
  return { ...service, settings, key: pem.key, sql: (text) => run(service.port, text) };
}
