import type { Ask } from './host.ts';
import { parseExactly } from './json.ts';

interface ResponseHead {
  url: string;
  status: number;
  statusText: string;
  headers: [string, string][];
  redirected: boolean;
}

export interface FetchOptions {
  method?: string;
  headers?: ConstructorParameters<typeof Headers>[0];
  body?: unknown;
  redirect?: string;
}

function encodeBody(body: unknown): { bytes?: Uint8Array; type?: string } {
  if (body === undefined || body === null) return {};
  if (body instanceof ArrayBuffer) return { bytes: new Uint8Array(body) };
  if (ArrayBuffer.isView(body)) return { bytes: new Uint8Array(body.buffer, body.byteOffset, body.byteLength).slice() };
  const isForm = body instanceof URLSearchParams;
  if (typeof body === 'object' && !isForm) {
    throw new TypeError('The body of a fetch cannot be an object: pass JSON.stringify(value).');
  }
  const type = isForm ? 'application/x-www-form-urlencoded' : 'text/plain';
  return { bytes: new TextEncoder().encode(String(body)), type: `${type};charset=UTF-8` };
}

export async function fetchThrough(ask: Ask, url: unknown, options?: FetchOptions): Promise<object> {
  const headers = new Headers(options?.headers ?? {});
  const { bytes, type } = encodeBody(options?.body);
  if (type && !headers.has('content-type')) headers.set('content-type', type);
  const request = { url: String(url), method: options?.method, redirect: options?.redirect, headers: [...headers] };
  const { value: head, payload } = await ask<ResponseHead>('fetch', request, bytes);
  const body = payload as Uint8Array;
  const text = (): string => new TextDecoder().decode(body);
  return {
    ...head,
    ok: head.status >= 200 && head.status < 300,
    headers: new Headers(head.headers),
    text: async (): Promise<string> => text(),
    json: async (): Promise<unknown> => parseExactly(text()),
    bytes: async (): Promise<Uint8Array> => body,
    arrayBuffer: async (): Promise<ArrayBufferLike> => body.buffer,
  };
}
