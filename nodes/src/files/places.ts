import { posix } from 'node:path';
import type { NodeProblem } from '@millrace/engine/model';
import { z } from 'zod';
import { datasetName } from '../shared/dataset.ts';
import type { Place } from './file-system.ts';
import { LocalFiles } from './local.ts';

export const pathText = z
  .string()
  .max(1024)
  .regex(/^\P{Cc}*$/u, { error: 'A path cannot hold a control character.' });

const secret = (title: string, description: string): z.ZodString =>
  z.string().min(1).max(32_768).meta({ title, description, format: 'secret' });

export const folderSettings = z.strictObject({
  folder: pathText
    .startsWith('/', { error: 'A folder needs its full path, such as /srv/inbox.' })
    .meta({ title: 'Folder', description: 'A full path on the server, within a folder that the operator granted.' }),
});

export const sftpSettings = z.strictObject({
  host: z.string().min(1).max(1024).meta({ title: 'Host', description: 'The name or address of the server.' }),
  port: z.int().min(1).max(65_535).default(22).meta({ title: 'Port', description: 'The port of its SSH service.' }),
  hostKey: z.string().max(1024).optional().meta({
    title: 'Host key',
    description: 'The fingerprint to trust, as SHA256:…, or several apart by spaces. Test the connection to see it.',
  }),
  user: z.string().min(1).max(1024).meta({ title: 'User', description: 'The account to sign in as.' }),
  password: secret('Password', 'Give this or a private key, or both if the server asks for both.').optional(),
  privateKey: secret('Private key', 'The text of the key file, in OpenSSH or PEM format.').optional(),
  passphrase: secret('Passphrase', 'What unlocks the private key, if it is locked.').optional(),
  folder: pathText
    .default('.')
    .meta({ title: 'Folder', description: "A full path, or one from the account's home folder." }),
});

const isEndpoint = (text: string): boolean => {
  const url = URL.parse(text);
  return text.startsWith('secret://') || (/^https?:$/.test(url?.protocol ?? '') && !url?.username && !url?.search);
};

export const s3Settings = z.strictObject({
  bucket: z
    .string()
    .regex(/^\w[\w.-]{1,254}$/, { error: 'Give the name of the bucket alone, without s3:// or a folder.' })
    .meta({ title: 'Bucket', description: 'The name of the bucket.' }),
  folder: pathText
    .refine((text: string) => !text.split('/').includes('..'), { error: 'A folder in a bucket cannot hold "..".' })
    .default('')
    .meta({ title: 'Folder', description: 'The start of the keys, up to a slash. Empty for the whole bucket.' }),
  region: z
    .string()
    .regex(/^[a-z\d][a-z\d-]{0,62}$/i, { error: 'A region is written like eu-west-1.' })
    .default('us-east-1')
    .meta({ title: 'Region', description: 'The region that the bucket is in.' }),
  endpoint: z
    .string()
    .max(1024)
    .refine(isEndpoint, { error: 'An endpoint is an http or https URL, with no user or query.' })
    .optional()
    .meta({ title: 'Endpoint', description: 'The URL of a store other than AWS, such as MinIO.' }),
  accessKeyId: secret('Access key id', "The node's own key. The server's AWS credentials are never used."),
  secretAccessKey: secret('Secret access key', 'The secret half of the key.'),
  sessionToken: secret('Session token', 'For a temporary key.').optional(),
});

export type FolderSettings = z.output<typeof folderSettings>;
export type SftpSettings = z.output<typeof sftpSettings>;
export type S3Settings = z.output<typeof s3Settings>;

export const localFolder: Place<FolderSettings> = {
  folder: ({ folder }) => posix.resolve(folder),
  dataset: ({ folder }) => datasetName('file', { host: '' }, folder),
  open: async (_, { grants }) => new LocalFiles(grants.folders),
};

export const sftpServer: Place<SftpSettings> = {
  folder: ({ folder }) => posix.join(folder, '.'),
  dataset: (settings) => datasetName('sftp', settings, settings.folder),
  open: async (settings, { connect }) => new (await import('./sftp.ts')).SftpFiles(settings, connect),
};

export const s3Bucket: Place<S3Settings> = {
  folder: ({ bucket, folder }) => posix.join('/', bucket, folder, '.'),
  dataset: ({ bucket, folder }) => datasetName('s3', { host: bucket }, folder),
  open: async (settings, { connect }) => new (await import('./s3.ts')).S3Files(settings, connect),
};

export const loginProblems = ({ password, privateKey }: SftpSettings): NodeProblem[] =>
  password || privateKey
    ? []
    : [{ path: [], detail: 'SFTP needs a password or a private key.', fix: 'Add password or privateKey.' }];
