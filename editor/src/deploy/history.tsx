import type { ReactNode } from 'react';

export default function History(_props: { version?: number }): ReactNode {
  return null;
}
