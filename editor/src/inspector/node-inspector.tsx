import type { ReactNode } from 'react';

export default function NodeInspector({ name }: { name: string }): ReactNode {
  return (
    <header className="inspector-header">
      <h2>{name}</h2>
    </header>
  );
}
