import type { NetworkFile } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { loadNodeTypes } from '../state/node-types.ts';
import { client } from '../state/session.ts';
import { plural } from '../ui/format.ts';
import { NodeIcon } from '../ui/node-icon.tsx';
import { Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';

export function Templates({ onChoose }: { onChoose(file: NetworkFile): void }): ReactNode {
  const load = useLoad(() => loadNodeTypes().then(client.templates), []);
  return (
    <section className="stack">
      <h2>Start from a template</h2>
      <Loaded load={load}>
        {({ items }) => (
          <div className="templates">
            {items.map(({ name, description, file }) => (
              <button key={name} type="button" className="card template" onClick={() => onChoose({ ...file, name })}>
                <span className="row">
                  {[...new Set(Object.values(file.nodes).map(({ type }) => type))].map((type) => (
                    <NodeIcon key={type} type={type} />
                  ))}
                </span>
                <strong>{name}</strong>
                <span className="muted grow">{description}</span>
                <span className="field-hint">{plural(Object.keys(file.nodes).length, 'node')}</span>
              </button>
            ))}
          </div>
        )}
      </Loaded>
    </section>
  );
}
