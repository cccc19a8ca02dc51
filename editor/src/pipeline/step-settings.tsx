import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Problems } from '../form/context.tsx';
import { NodeForm, type NodeProps, useSources } from '../inspector/node-form.tsx';
import { editDrawn } from '../state/draft.ts';
import { disconnect } from '../state/edits.ts';
import { schemaOf } from '../state/node-types.ts';
import { useNodeProblems } from '../state/problems.ts';
import { useCanWrite } from '../state/session.ts';
import { pipelineSchema, stepFields } from './step-fields.ts';

/** The list is the only way to reach a dependency on a step that does not exist, since that has no wire. */
function Dependencies({ name }: { name: string }): ReactNode {
  const sources = [...new Set(useSources(name))];
  const canWrite = useCanWrite();
  if (sources.length === 0) return <p className="field-hint">It takes the message that starts the run.</p>;
  return (
    <div className="route-targets">
      Depends on
      {sources.map((from) => (
        <button
          key={from}
          type="button"
          className="badge"
          aria-label={`Stop depending on ${from}`}
          disabled={!canWrite}
          onClick={() => editDrawn((drawn) => disconnect(drawn, { from, to: name }, schemaOf))}
        >
          {from}
          {canWrite && <X />}
        </button>
      ))}
    </div>
  );
}

export function StepSettings(props: NodeProps): ReactNode {
  const problems = useNodeProblems(props.name);
  const properties = stepFields();
  return (
    <section className="stack" aria-label="As a step">
      <h3>As a step</h3>
      <Dependencies name={props.name} />
      <Problems problems={problems.filter(({ field }) => field.startsWith('dependsOn'))} />
      <NodeForm
        {...props}
        schema={{ $defs: pipelineSchema().$defs, properties }}
        problems={problems}
        owns={(field) => Object.hasOwn(properties, field)}
      />
    </section>
  );
}
