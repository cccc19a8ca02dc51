import { expect, it } from 'vitest';
import { awsProvider } from './aws.ts';
import { envProvider } from './env.ts';
import type { Provider } from './provider.ts';
import { vaultProvider } from './vault.ts';

/** For each path, `admitted` or the code of its refusal. Nothing is read. */
const verdicts = (provider: Provider, granted: string[], paths: string[]) =>
  new Set(
    paths.map((path) => {
      const grants = { folders: [], ports: [], env: granted, vaultPaths: granted, awsSecrets: granted };
      try {
        provider.admit(path, { grants });
        return 'admitted';
      } catch (error) {
        return error.code;
      }
    }),
  );

const ADMITTED = new Set(['admitted']);
const NOT_GRANTED = new Set(['SECRET_NOT_GRANTED']);
const BAD = new Set(['BAD_SECRET_REFERENCE']);

it("admits granted variables, and never the server's own", async () => {
  const env = envProvider({});
  expect(verdicts(env, ['SHOP', 'ACME_*'], ['SHOP', 'ACME_TOKEN'])).toEqual(ADMITTED);
  expect(verdicts(env, ['SHOP', 'ACME_*'], ['SHOP_2', 'shop', 'ACME', 'PATH'])).toEqual(NOT_GRANTED);
  const own = ['MILLRACE_MASTER_KEY', 'millrace_admin_key', 'VAULT_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'https_proxy'];
  expect(verdicts(env, ['*', ...own], [...own, 'npm_lifecycle_script', 'SUDO_COMMAND'])).toEqual(NOT_GRANTED);
  expect(verdicts(env, ['*'], ['', ' MILLRACE_REDIS', 'SHOP\0', 'SHOP\n', 'A=B', '../SHOP', '%53HOP'])).toEqual(BAD);
  expect(await env.read('constructor', undefined)).toBeUndefined();
});

it('admits Vault paths under a grant, by whole segments and in one spelling', () => {
  const vault = vaultProvider(undefined);
  for (const grant of ['kv/acme', 'kv/acme/', 'kv/acme/*']) {
    expect(verdicts(vault, [grant], ['kv/acme', 'kv/acme/db', 'kv/acme/a/b.c'])).toEqual(ADMITTED);
    expect(verdicts(vault, [grant], ['kv/acme-rival', 'kv/ACME', 'kv2/acme', 'kv/data/acme'])).toEqual(NOT_GRANTED);
  }
  expect(verdicts(vault, ['*', '/', '/*'], ['kv/acme'])).toEqual(NOT_GRANTED);
  const tails = ['..', '../rival', './db', '/db', 'db/', '%2e%2e/rival', '..\\rival', '.\t./x', 'db?list=1', '．．/x'];
  const paths = ['kv', '/kv/acme', ...tails.map((tail) => `kv/acme/${tail}`)];
  expect(verdicts(vault, ['kv/acme'], paths)).toEqual(BAD);
});

it('admits an AWS secret by its ARN only where an ARN was granted', () => {
  const aws = awsProvider();
  const arn = 'arn:aws:secretsmanager:us-east-1:123456789012:secret:';
  expect(verdicts(aws, ['acme/*', `${arn}shared-*`], ['acme/db', `${arn}shared-AbCdEf`])).toEqual(ADMITTED);
  expect(verdicts(aws, ['acme/*', 'db'], ['acme', 'acme2/db', 'db-2'])).toEqual(NOT_GRANTED);
  expect(verdicts(aws, ['*', 'a*'], [`${arn}rival`])).toEqual(NOT_GRANTED);
  expect(verdicts(aws, ['*'], ['', 'acme/db:x', ` ${arn}rival`, `${arn.toUpperCase()}rival`])).toEqual(BAD);
});
