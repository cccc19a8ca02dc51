import type { Dispatcher } from 'undici';

/** The text of an answer that must be a success. */
export async function call(connection: Dispatcher, request: Dispatcher.RequestOptions) {
  const { statusCode, body } = await connection.request(request);
  const text = await body.text();
  if (statusCode >= 300) throw new Error(`${request.path} answered ${statusCode}: ${text}`);
  return text;
}
