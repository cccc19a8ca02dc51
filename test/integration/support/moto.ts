import { join } from 'node:path';
import { startService } from './service.ts';

export type TestMoto = Awaited<ReturnType<typeof startMoto>>;

/** moto, which stands in for every AWS service at one address. It keeps nothing over a restart. */
export async function startMoto() {
  const service = await startService({
    tool: 'moto',
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    args: ({ port }) => ['--host', '127.0.0.1', '--port', String(port)],
  });
  const endpoint = `http://127.0.0.1:${service.port}`;
  const region = 'us-east-1';
  const credentials = { accessKeyId: 'dummy-access-key', secretAccessKey: 'dummy-secret-key' };
  return {
    ...service,
    /** For the constructor of any AWS client. */
    clientConfig: { endpoint, region, credentials },
    /** For `spawnServer`. It leaves the AWS SDK no other place to look for an address or credentials. */
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_SECRETS_MANAGER: endpoint,
      AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: 'false',
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_SESSION_TOKEN: '',
      AWS_PROFILE: '',
      AWS_CONFIG_FILE: join(service.dir, 'none'),
      AWS_SHARED_CREDENTIALS_FILE: join(service.dir, 'none'),
      AWS_WEB_IDENTITY_TOKEN_FILE: '',
      AWS_CONTAINER_CREDENTIALS_FULL_URI: '',
      AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
  };
}
