import { everyItem } from '@millrace/client';
import { client } from './session.ts';

export async function secretNames(tenant: string): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of everyItem(client.tenant(tenant).secrets.list)) names.push(name);
  return names;
}
