import type { ReactNode } from 'react';

export default function DeadLetters(_props: { id?: string }): ReactNode {
  return null;
}
