import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { chain, createTenant, ok, processor } from '../support/fixtures.ts';
import { deployReader, grant } from '../support/secrets.ts';
import { spawnServer, type TestServer } from '../support/server.ts';
import { startMoto, type TestMoto } from './support/moto.ts';
import { startVault, type TestVault } from './support/vault.ts';

let vault: TestVault;
let moto: TestMoto;
let aws: SecretsManager;
let server: TestServer;
let tokenFile: string;

beforeAll(async () => {
  [vault, moto] = await Promise.all([startVault(), startMoto()]);
  aws = new SecretsManager(moto.clientConfig);
  tokenFile = join(vault.dir, 'token');
  await writeFile(tokenFile, `${vault.token}\n`);
  const args = ['--vault', vault.url, '--vault-token-file', tokenFile, '--secret-cache', '100ms'];
  server = await spawnServer({ args, env: moto.env });
});

afterAll(async () => {
  aws?.destroy();
  await Promise.all([server?.stop(), vault?.stop(), moto?.stop()]);
});

async function granted(grants: object, on = server) {
  const tenant = await createTenant(on);
  await grant(on, tenant, grants);
  return { tenant, reader: await deployReader(tenant) };
}

it('reads what is granted from Vault, and follows its changes', async () => {
  await vault.write('acme/db', { password: 'first', port: 5432 });
  await vault.write('acme-rival/db', { password: 'theirs' });
  const { read } = (await granted({ vaultPaths: ['secret/acme'] })).reader;
  const db = 'vault/secret/acme/db';
  expect(await read(`${db}#password`, `${db}#port`, db)).toEqual(['first', '5432', '{"password":"first","port":5432}']);
  expect(await read(`${db}#user`, `${db}2#password`)).toEqual(['SECRET_NOT_FOUND', 'SECRET_NOT_FOUND']);
  expect(await read('vault/secret/acme-rival/db#password', 'vault/secret/acme/../acme-rival/db#password')).toEqual([
    'SECRET_NOT_GRANTED',
    'BAD_SECRET_REFERENCE',
  ]);
  await vault.write('acme/db', { password: 'second' });
  await expect.poll(() => read(`${db}#password`)).toEqual(['second']);
  await ok(vault.api.delete('/secret/data/acme/db'));
  await expect.poll(() => read(`${db}#password`)).toEqual(['SECRET_NOT_FOUND']);
});

it('reads what is granted from Secrets Manager, and follows its changes', async () => {
  const { ARN } = await aws.createSecret({ Name: 'acme/db', SecretString: '{"password":"first"}' });
  await aws.createSecret({ Name: 'acme/bytes', SecretBinary: Uint8Array.of(0, 255) });
  const shared = await aws.createSecret({ Name: 'shared', SecretString: 'plain' });
  const { read } = (await granted({ awsSecrets: ['acme/*', shared.ARN] })).reader;
  expect(await read('aws/acme/db#password', 'aws/acme/bytes', `aws/${shared.ARN}`)).toEqual(['first', 'AP8=', 'plain']);
  expect(await read('aws/acme/none', 'aws/shared', `aws/${ARN}`)).toEqual([
    'SECRET_NOT_FOUND',
    'SECRET_NOT_GRANTED',
    'SECRET_NOT_GRANTED',
  ]);
  await aws.putSecretValue({ SecretId: 'acme/db', SecretString: '{"password":"second"}' });
  await expect.poll(() => read('aws/acme/db#password')).toEqual(['second']);
  await aws.deleteSecret({ SecretId: 'acme/db' });
  await expect.poll(() => read('aws/acme/db#password')).toEqual(['SECRET_NOT_FOUND']);
});

it('uses a cached secret for the stated time, but not past its grant', async () => {
  const env = { ...moto.env, MILLRACE_VAULT_TOKEN: vault.token };
  const patient = await spawnServer({ args: ['--vault', vault.url, '--secret-cache', '1h'], env });
  onTestFinished(async () => void (await patient.stop()));
  await vault.write('cached', { user: 'old', password: 'old' });
  const { tenant, reader } = await granted({ vaultPaths: ['secret/cached'] }, patient);
  expect(await reader.read('vault/secret/cached#user')).toEqual(['old']);
  await vault.write('cached', { user: 'new', password: 'new' });
  await ok(tenant.put('/secrets/other', { value: 'which reloads the tenant' }));
  expect(await reader.read('vault/secret/cached#password')).toEqual(['old']);
  await grant(patient, tenant, { vaultPaths: [] });
  expect(await reader.read('vault/secret/cached#password')).toEqual(['SECRET_NOT_GRANTED']);
});

const OUTAGES = {
  'Vault is down': {
    reference: 'vault/secret/down#value',
    begin: () => vault.kill(),
    async end() {
      await vault.restart();
      await vault.write('down', { value: 'back' });
    },
  },
  'Vault refuses the token': {
    reference: 'vault/secret/refused#value',
    async begin() {
      await vault.write('refused', { value: 'back' });
      await writeFile(tokenFile, 'expired');
    },
    end: () => writeFile(tokenFile, vault.token),
  },
  'Secrets Manager is down': {
    reference: 'aws/down',
    begin: () => moto.kill(),
    async end() {
      await moto.restart();
      await aws.createSecret({ Name: 'down', SecretString: 'back' });
    },
  },
};

it.for(Object.entries(OUTAGES))('keeps messages, in order, while %s', async ([, { reference, begin, end }]) => {
  const { tenant, reader } = await granted({ vaultPaths: ['secret'], awsSecrets: ['*'] });
  const node = processor('export default (message, { config }) => message.body + " " + config.value');
  const retry = { attempts: 1, delay: '20ms', maxDelay: '100ms' };
  const network = await tenant.deploy(chain({ ...node, config: { value: `secret://${reference}` } }, { retry }));
  await begin();
  await network.send('a', 'b', 'c');
  await reader.send(reference);
  for (const each of [network, reader]) {
    await expect.poll(() => each.edge('intake', 'step1')).toMatchObject({ state: 'waiting', deadLetters: 0 });
    const status = JSON.stringify(await each.status());
    expect(status).toContain('SECRET_PROVIDER_UNAVAILABLE');
    expect(status).not.toContain('127.0.0.1');
  }
  // A provider comes back empty, and the reader would report that.
  await ok(reader.post('/pause'));
  await end();
  expect(await network.receive(3)).toEqual(['a back', 'b back', 'c back']);
  await ok(reader.post('/resume'));
  expect(await reader.receive(1)).toEqual(['back']);
});
