import type { ReactNode } from 'react';
import type { Ends } from '../state/edits.ts';

export default function EdgePanel({ from, to }: Ends): ReactNode {
  return (
    <header className="inspector-header">
      <h2>
        {from} → {to}
      </h2>
    </header>
  );
}
