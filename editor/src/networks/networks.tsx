import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import { NetworkPage } from '../network/network-page.tsx';
import { NetworkList } from './network-list.tsx';

export function Networks({ tenant }: { tenant: string }): ReactNode {
  const [, params] = useRoute<{ network: string }>('/:tenant/networks/:network/*?');
  return params ? <NetworkPage tenant={tenant} network={params.network} /> : <NetworkList tenant={tenant} />;
}
