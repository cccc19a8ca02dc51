const REFERENCE = 'secret://';

/** A setting that is a secret stands in a name as its reference. */
const shown = (part: string): string =>
  part.startsWith(REFERENCE) ? `{secret:${part.slice(REFERENCE.length)}}` : part;

/** A dataset's name, such as `sftp://files.example.com:22/inbox`. It takes no user, password or query. */
export function datasetName(
  scheme: string,
  { host, port }: { host: string; port?: number },
  ...path: readonly string[]
): string {
  const steps = path.flatMap((part) => shown(part).split('/')).filter((step) => step !== '' && step !== '.');
  return [`${scheme}://${shown(host)}${port === undefined ? '' : `:${port}`}`, ...steps].join('/');
}

/** Only the origin, since a path or a query may hold a token. */
export const urlDataset = (url: string): string =>
  url.startsWith(REFERENCE) ? datasetName('http', { host: url }) : new URL(url.split('{{')[0] as string).origin;
