import type { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { ANSWER_MS, badReference, covers, notGranted, type Provider, unavailable } from './provider.ts';

const NAME_OR_ARN = /^(arn:[\w-]+:secretsmanager:[\w-]+:\d+:secret:)?[\w/+=.@!-]+$/;

const isArn = (text: string): boolean => text.startsWith('arn:');

/** `secret://aws/name#field`. The region, address and credentials are the server's, found as the SDK finds them. */
export function awsProvider(): Provider & { close(): Promise<void> } {
  let client: Promise<SecretsManager> | undefined;
  return {
    admit(id, { grants }) {
      if (!NAME_OR_ARN.test(id))
        throw badReference(id, "Write secret://aws/name#field, with the secret's name or ARN.");
      // Or a grant of the names `a*` would open every ARN.
      if (grants.awsSecrets.some((grant) => isArn(grant) === isArn(id) && covers(grant, id))) return;
      throw notGranted(`${id} in AWS Secrets Manager`, 'awsSecrets');
    },

    async read(SecretId) {
      client ??= import('@aws-sdk/client-secrets-manager').then((sdk) => new sdk.SecretsManager({ maxAttempts: 2 }));
      const manager = await client;
      try {
        const found = await manager.getSecretValue({ SecretId }, { abortSignal: AbortSignal.timeout(ANSWER_MS) });
        return found.SecretString ?? Buffer.from(found.SecretBinary ?? []).toString('base64');
      } catch (error) {
        const { name, code } = error as NodeJS.ErrnoException;
        // The second is how AWS answers for a secret that is marked for deletion.
        if (name === 'ResourceNotFoundException' || name === 'InvalidRequestException') return undefined;
        throw unavailable('AWS Secrets Manager', `the request failed (${code ?? name})`);
      }
    },

    close: async () => (await client)?.destroy(),
  };
}
