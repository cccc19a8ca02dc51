import type { BlobStore } from '../ports.ts';
import { unusableStore } from './blobs.ts';
import { DiskStore } from './disk-store.ts';

/** Opens a folder, or `s3://bucket/prefix`, and refuses one that cannot be used. */
export async function openBlobStore(location: string): Promise<BlobStore> {
  if (!/^[a-z][a-z\d+.-]*:\/\//i.test(location)) return DiskStore.open(location);
  const [, bucket, prefix = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/i.exec(location) ?? [];
  if (!bucket) {
    // Such a URL may hold a password, so it is not repeated.
    throw unusableStore('that URL', 'it does not name an S3 bucket.', 'Give a folder, or s3://bucket/prefix.');
  }
  const { S3Store } = await import('./s3-store.ts');
  return S3Store.open(bucket, prefix);
}
