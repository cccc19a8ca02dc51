import type {
  BlobStore,
  EdgeApi,
  Logger,
  NetworkApi,
  NodeApi,
  NodeTypes,
  Sandbox,
  Tenant,
  TenantApi,
} from '@millrace/engine';
import type { Hub } from '@millrace/telemetry';
import type { LoadedTenant, Need, Person, Principal, Tenants } from '@millrace/tenants';
import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { AuditNote } from './audit.ts';
import { onLapse } from './lapse.ts';
import type { RateLimit } from './rate-limit.ts';

export const TENANT = '/v1/tenants/:tenant';
export const HUB = `${TENANT}/hub` as const;
export const NETWORK = `${TENANT}/networks/:network` as const;
export const NODE = `${NETWORK}/nodes/:node` as const;
export const EDGE = `${NETWORK}/edges/:from/:to` as const;

export type Params = Partial<Record<'tenant' | 'network' | 'node' | 'from' | 'to', string>>;

export interface Services {
  readonly engine: { tenant(tenant: Tenant): TenantApi; ready(): Promise<boolean> };
  readonly hub: Hub;
  readonly tenants: Tenants;
  readonly nodeTypes: NodeTypes;
  /** Under a tenant's path, it is confined to that tenant's share. */
  readonly sandbox: Sandbox;
  readonly blobs: BlobStore;
  readonly rateLimit: RateLimit;
  readonly log: Logger;
  /** Aborts when the server begins to stop. */
  readonly stopping: AbortSignal;
}

/** Media types, each with the schema of its content. */
export type Content = Readonly<Record<string, z.ZodType>>;

export interface Declaration<Path extends string = string, Body = unknown, Query = unknown, Headers = unknown> {
  /** Its `operationId`. */
  readonly id: string;
  readonly method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  readonly path: Path;
  readonly summary: string;
  /** `nothing` is open to all, `key` to any valid key or session, and `person` only to someone with an account. */
  readonly needs: Need | 'key' | 'person' | 'nothing';
  /** Every route but a GET or an `exchange` goes in the audit log. False for traffic, and for what changes nothing. */
  readonly audit?: false;
  /** Its path names no tenant, and it acts for the one that the key belongs to. */
  readonly keysTenant?: true;
  /** It takes a right away, so it answers only once every server has stopped honouring that right. */
  readonly revokes?: true;
  /** It settles messages that were handed out, so the request rate never refuses it. */
  readonly settles?: true;
  readonly query?: z.ZodType<Query>;
  readonly headers?: z.ZodType<Headers> & { readonly shape: object };
  /** A JSON body. */
  readonly body?: z.ZodType<Body>;
  readonly maxBytes?: number;
  /** A body that the handler reads for itself. */
  readonly rawBody?: Content;
  /** The statuses of success. The first is used unless the handler sets another. Default: 200. */
  readonly statuses?: readonly [number, ...number[]];
  /** An answer that the handler writes for itself. */
  readonly rawAnswer?: Content;
}

type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

type Under<Path, Prefix extends string, Fields> = Path extends `${Prefix}${string}` ? Fields : unknown;

/** What a handler is given: its parsed input, and whatever its path names. */
type Call<Path, Body, Query, Headers> = {
  services: Services;
  request: Request;
  response: Response;
  principal: Principal;
  /** On a route that needs one. */
  person: Person;
  audit: AuditNote;
  params: Record<ParamNames<Path>, string>;
  body: Body;
  query: Query;
  headers: Headers;
} & Under<Path, typeof TENANT, { tenant: LoadedTenant }> &
  Under<Path, typeof NETWORK, { network: NetworkApi }> &
  Under<Path, typeof NODE, { node: NodeApi }> &
  Under<Path, typeof EDGE, { edge: EdgeApi }>;

export interface Route extends Declaration {
  readonly answer?: z.ZodType;
  handle(call: object): unknown;
}

/**
 * One declaration gives a route's role check, its parsing and its OpenAPI entry. What `handle` returns is sent as
 * JSON and must fit `answer`; without an `answer`, it is `{}`.
 */
export const route = <Path extends string, Body, Query, Headers, Answer = unknown>(
  declaration: Declaration<Path, Body, Query, Headers> & { readonly answer?: z.ZodType<Answer> },
  handle: (call: Call<Path, Body, Query, Headers>) => NoInfer<Answer> | Promise<NoInfer<Answer>>,
): Route => ({ ...declaration, handle });

/** Aborts once the client has gone, or has lost the right to this request. */
export function whileConnected(response: Response): AbortSignal {
  if (response.destroyed) return AbortSignal.abort();
  const controller = new AbortController();
  response.once('close', () => response.writableEnded || controller.abort());
  onLapse(response, () => controller.abort());
  return controller.signal;
}
