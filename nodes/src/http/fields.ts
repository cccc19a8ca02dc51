import { duration, MillraceError } from '@millrace/engine/model';
import { z } from 'zod';
import { templateText } from '../shared/template.ts';
import { isReference, urlTemplate, wholeUrl } from './target.ts';

const LONGEST_TIMEOUT_MS = 60_000;

/** Makes a refinement of a function that throws. What a secret holds is not known until the node runs. */
export const checkedBy =
  (check: (text: string) => unknown) =>
  (text: string, context: z.RefinementCtx): void => {
    try {
      if (!isReference(text) && context.issues.length === 0) check(text);
    } catch (error) {
      if (!(error instanceof MillraceError)) throw error;
      context.addIssue({ code: 'custom', message: error.message, params: { fix: error.fix } });
    }
  };

export const secretText = z.string().min(1).meta({ format: 'secret' });

export const headerName = z.string().refine((name) => /^[\w!#$%&'*+.^`|~-]{1,256}$/.test(name), {
  error: 'This is not the name of a header.',
  params: { fix: 'Write one like X-Request-Id, with no space or colon.' },
});

const auth = z.discriminatedUnion('type', [
  z
    .strictObject({
      type: z.literal('basic'),
      user: z.string().meta({ title: 'User', description: 'The user name.' }),
      password: z.string().default('').meta({ title: 'Password', description: 'Its password.', format: 'secret' }),
    })
    .meta({ title: 'Basic' }),
  z
    .strictObject({
      type: z.literal('bearer'),
      token: secretText.meta({ title: 'Token', description: 'Sent as Authorization: Bearer.' }),
    })
    .meta({ title: 'Bearer token' }),
  z
    .strictObject({
      type: z.literal('oauth'),
      tokenUrl: z
        .string()
        .superRefine(checkedBy(wholeUrl))
        .meta({ title: 'Token URL', description: 'Where tokens are asked for.' }),
      clientId: z.string().min(1).meta({ title: 'Client id', description: 'As the provider issued it.' }),
      clientSecret: secretText.meta({ title: 'Client secret', description: 'As the provider issued it.' }),
      scope: z.string().optional().meta({ title: 'Scope', description: 'The scopes, with spaces between them.' }),
      audience: z.string().optional().meta({ title: 'Audience', description: 'For a provider that asks for one.' }),
      credentialsIn: z
        .enum(['header', 'body'])
        .default('header')
        .meta({ title: 'Credentials in', description: 'Where the provider wants the client id and secret.' }),
    })
    .meta({ title: 'OAuth client credentials' }),
]);

export type Auth = z.output<typeof auth>;

const parameter = z.union([templateText, z.int(), z.boolean()]);

/** What both HTTP clients are told about the other end. */
export const endpointFields = {
  url: templateText
    .superRefine(checkedBy(urlTemplate))
    .meta({ title: 'URL', description: 'An http or https URL, or a secret that holds one.' }),
  query: z
    .record(z.string().min(1), parameter)
    .default({})
    .meta({ title: 'Query', description: 'Parameters to add to the URL. They are encoded for you.' }),
  headers: z
    .record(headerName, parameter)
    .default({})
    .meta({ title: 'Headers', description: 'Sent with each request. A value may be a secret.' }),
  auth: auth.optional().meta({ title: 'Authentication', description: 'How to sign in to the service.' }),
  timeout: duration
    .refine((ms: number) => ms > 0 && ms <= LONGEST_TIMEOUT_MS, {
      error: 'A request may take from 1ms to 60s.',
      params: { fix: 'Use 60s or less.' },
    })
    .prefault('30s')
    .meta({ title: 'Time limit', description: 'For one request and its answer, up to 60s. Past it is an outage.' }),
};

export type Endpoint = z.output<z.ZodObject<typeof endpointFields>>;
