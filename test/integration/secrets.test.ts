import { expect, it, onTestFinished } from 'vitest';
import { startVault } from './support/vault.ts';

it('starts a Vault that keeps versions', async () => {
  const vault = await startVault();
  onTestFinished(vault.stop);
  expect((await vault.write('shop', { token: 'one' })).data.version).toBe(1);
});
