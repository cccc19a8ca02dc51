import { apiAt, chain, ok, processor, type TestTenant } from './fixtures.ts';

/** Answers each message with the secret that it names, or with the code of the refusal. */
const READER = chain(
  processor('export default (message, context) => context.secret(message.body).catch((error) => error.code)'),
  { retry: { attempts: 1, delay: '20ms', maxDelay: '100ms' } },
);

/** Deploys `READER`, and gives it a `read` that takes references. */
export async function deployReader(tenant: TestTenant) {
  const network = await tenant.deploy(READER, 'reader');
  const read = async (...references: string[]) => {
    await network.send(...references);
    return network.receive(references.length);
  };
  return { ...network, read };
}

export const grant = (server: { url: string; adminKey: string }, tenant: TestTenant, grants: object) =>
  ok(apiAt(server.url, server.adminKey).patch(`/v1/tenants/${tenant.name}`, { grants }));
