import { duration, type NodeProblem } from '@millrace/engine/model';
import { z } from 'zod';

const LONGEST_TIMEOUT_MS = 3_600_000;
const LONGEST_PEM = 256 * 1024;

export const identifier = z
  .string()
  .min(1)
  .max(256)
  .refine((name) => !name.includes('\0'), { error: 'A name cannot hold a NUL.', params: { fix: 'Remove it.' } });

export const tableName = identifier.refine((name) => /^[^.]+(?:\.[^.]+)?$/.test(name), {
  error: 'This is not the name of a table.',
  params: { fix: 'Write one like orders or sales.orders, without quotes.' },
});

const pem = z.string().max(LONGEST_PEM).optional();

export const connectionFields = {
  dialect: z
    .enum(['postgres', 'mysql'])
    .meta({ title: 'Kind of database', description: 'Choose mysql for MariaDB too.' }),
  host: identifier.meta({ title: 'Host', description: "The server's name or IP address." }),
  port: z
    .int()
    .min(1)
    .max(65_535)
    .optional()
    .meta({ title: 'Port', description: 'If empty, 5432 for postgres and 3306 for mysql.' }),
  database: identifier.meta({ title: 'Database', description: 'The database to use on that server.' }),
  user: identifier.meta({ title: 'User', description: 'The account to log in as.' }),
  password: z.string().optional().meta({ title: 'Password', description: "The account's password.", format: 'secret' }),
};

/** These come last in a form, since most nodes leave them as they are. */
export const transportFields = {
  tls: z.enum(['verify', 'unverified', 'off']).default('verify').meta({
    title: 'TLS',
    description: "Encrypt and check the server's certificate and name, only encrypt, or do neither.",
  }),
  ca: pem.meta({
    title: 'CA certificate',
    description: 'In PEM, to trust in place of the public authorities.',
    format: 'secret',
  }),
  clientCertificate: pem.meta({
    title: 'Client certificate',
    description: 'In PEM, for a server that asks for one.',
    format: 'secret',
  }),
  clientKey: pem.meta({
    title: 'Client key',
    description: "That certificate's private key, in PEM.",
    format: 'secret',
  }),
  timeout: duration
    .refine((ms) => ms > 0 && ms <= LONGEST_TIMEOUT_MS, {
      error: 'A timeout must be from 1ms to 1h.',
      params: { fix: 'Write one in that range, such as 30s.' },
    })
    .prefault('30s')
    .meta({ title: 'Timeout', description: 'How long a login, or one transaction, may take.' }),
};

export type Connection = z.output<z.ZodObject<typeof connectionFields & typeof transportFields>>;

export const connectionStarter = { dialect: 'postgres', host: 'db.example.com', database: 'shop', user: 'millrace' };

export function connectionProblems({
  host,
  tls,
  ca,
  clientCertificate,
  clientKey,
}: Pick<Connection, 'host' | keyof typeof transportFields>): NodeProblem[] {
  if (!host.startsWith('secret://') && /[/@\s]|^[^:]+:\d+$/.test(host)) {
    const fix = 'Give only a name or an IP address. The port, the database and the user have their own fields.';
    return [{ path: ['host'], detail: 'This is not the name of a host.', fix }];
  }
  if ((clientCertificate === undefined) !== (clientKey === undefined)) {
    const path = [clientKey === undefined ? 'clientCertificate' : 'clientKey'];
    return [{ path, detail: 'A client certificate and its key go together.', fix: 'Give both, or neither.' }];
  }
  if ((tls !== 'verify' && ca !== undefined) || (tls === 'off' && clientKey !== undefined)) {
    const detail = `With tls: ${tls}, the certificate that is given would not be used.`;
    return [{ path: ['tls'], detail, fix: 'Set tls to verify, or remove the certificate.' }];
  }
  return [];
}

export const repeatProblems = (field: string, names: readonly string[] = []): NodeProblem[] =>
  new Set(names).size === names.length
    ? []
    : [{ path: [field], detail: 'A column is named twice.', fix: 'Name each column once.' }];
