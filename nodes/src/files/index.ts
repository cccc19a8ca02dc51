import { defineNode, type NodeContext, type NodeInstance, type NodeType, quoted } from '@millrace/engine/model';
import type { z } from 'zod';
import { type FileSystem, hasCode, type Place } from './file-system.ts';
import { listFiles } from './listing.ts';
import {
  folderSettings,
  localFolder,
  loginProblems,
  s3Bucket,
  s3Settings,
  sftpServer,
  sftpSettings,
} from './places.ts';
import { type PollSettings, pollProblems, pollSettings, settleField } from './poll-fields.ts';
import { FilePoller } from './poller.ts';
import { FileSink, type WriteSettings, writeSettings } from './sink.ts';

type Behaviour<Config> = Pick<NodeType<Config>, 'category' | 'cursor' | 'lineage' | 'start' | 'test'>;

/** Lets a node load its library with its first message. */
function whenOpen(open: () => Promise<NodeInstance>): NodeInstance {
  let instance: Promise<NodeInstance> | undefined;
  return {
    async process(batch) {
      instance ??= open();
      return (await instance).process(batch);
    },
    close: () => void instance?.then((opened) => opened.close?.()).catch(() => undefined),
  };
}

const trying =
  <Config>(place: Place<Config>, look: (system: FileSystem, root: string, config: Config) => Promise<string>) =>
  async (config: Config, context: NodeContext): Promise<string> => {
    const system = await place.open(config, context);
    return look(system, place.folder(config), config).finally(() => system.close());
  };

const polling = <Config>(place: Place<Config>): Behaviour<Config & PollSettings> => ({
  category: 'source',
  cursor: true,
  lineage: (config) => ({ reads: place.dataset(config) }),
  start: (config, context) =>
    whenOpen(async () => {
      const system = await place.open(config, context);
      return new FilePoller(system, place.folder(config), config, context.sends === 'binary');
    }),
  test: trying<Config & PollSettings>(place, async (system, root, config) => {
    const { length } = (await listFiles(system, root, config)).files;
    return `${quoted(root)} holds ${length} ${length === 1 ? 'file that matches' : 'files that match'}.`;
  }),
});

const writing = <Config>(place: Place<Config>): Behaviour<Config & WriteSettings> => ({
  category: 'sink',
  lineage: (config) => ({ writes: place.dataset(config) }),
  start: (config, context) =>
    whenOpen(async () => new FileSink(await place.open(config, context), place.folder(config), config)),
  test: trying(place, async (system, root) => {
    try {
      for await (const _ of system.list(root)) break;
      return `${quoted(root)} can be reached. Nothing was written, so the right to write is untested.`;
    } catch (error) {
      if (hasCode(error, 'FILE_MISSING')) return `${quoted(root)} does not exist yet. The first file will make it.`;
      throw error;
    }
  }),
});

const SFTP_STARTER = { host: 'sftp.example.com', user: 'millrace', password: 'secret://sftp-password' };
const S3_STARTER = { bucket: 'my-bucket', accessKeyId: 'secret://s3-key-id', secretAccessKey: 'secret://s3-key' };

const sftpPollSettings = sftpSettings.extend(pollSettings.shape);

export const fileNodes: readonly NodeType[] = [
  defineNode({
    type: 'sftp-poll',
    title: 'SFTP poller',
    summary: 'On each message, sends the finished files on an SFTP server that it has not sent before.',
    icon: 'server',
    starter: SFTP_STARTER,
    config: sftpPollSettings,
    check: (config: z.output<typeof sftpPollSettings>) => [...loginProblems(config), ...pollProblems(config)],
    ...polling(sftpServer),
  }),
  defineNode({
    type: 's3-poll',
    title: 'S3 poller',
    summary: 'On each message, sends the objects in an S3 bucket that it has not sent before.',
    icon: 'cloud',
    starter: S3_STARTER,
    // An object is never seen half-written.
    config: s3Settings.extend({ ...pollSettings.shape, settle: settleField('0s') }),
    check: pollProblems,
    ...polling(s3Bucket),
  }),
  defineNode({
    type: 'folder-poll',
    title: 'Folder poller',
    summary: 'On each message, sends the finished files in a folder of the server that it has not sent before.',
    icon: 'folder',
    starter: { folder: '/srv/inbox' },
    config: folderSettings.extend(pollSettings.shape),
    check: pollProblems,
    ...polling(localFolder),
  }),
  defineNode({
    type: 'sftp-write',
    title: 'SFTP writer',
    summary: 'Writes each message as a file on an SFTP server.',
    icon: 'server',
    starter: SFTP_STARTER,
    config: sftpSettings.extend(writeSettings.shape),
    check: loginProblems,
    ...writing(sftpServer),
  }),
  defineNode({
    type: 's3-write',
    title: 'S3 writer',
    summary: 'Writes each message as an object in an S3 bucket.',
    icon: 'cloud',
    starter: S3_STARTER,
    config: s3Settings.extend(writeSettings.shape),
    ...writing(s3Bucket),
  }),
  defineNode({
    type: 'folder-write',
    title: 'Folder writer',
    summary: 'Writes each message as a file in a folder of the server.',
    icon: 'folder',
    starter: { folder: '/srv/outbox' },
    config: folderSettings.extend(writeSettings.shape),
    ...writing(localFolder),
  }),
];
