import type { NodeFile, ConnectionTest as Outcome } from '@millrace/engine/wire';
import { CircleCheck, PlugZap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { fileToTry } from '../pipeline/step-fields.ts';
import { networkApi } from '../state/draft.ts';
import { explain, useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/states.tsx';
import { useAction } from '../ui/use-load.ts';
import type { NodeProps } from './node-form.tsx';

type Tested = { node: NodeFile } & ({ outcome: Outcome } | { refusal: string });

function Result({ tested }: { tested: Tested }): ReactNode {
  if ('refusal' in tested) return <Notice tone="danger">{tested.refusal}</Notice>;
  const { outcome } = tested;
  if (outcome.ok) return <Notice icon={CircleCheck}>{outcome.detail}</Notice>;
  return (
    <Notice tone="danger">
      <p>{outcome.failure.detail}</p>
      <p className="field-hint">{outcome.failure.fix}</p>
    </Notice>
  );
}

export function ConnectionTest({ name, node }: NodeProps): ReactNode {
  const [tested, setTested] = useState<Tested>();
  const { busy, run } = useAction((error) => setTested({ node, refusal: explain(error) }));
  const test = async (): Promise<void> => {
    setTested(undefined);
    setTested({ node, outcome: await networkApi().testConnection({ file: fileToTry(), node: name }) });
  };
  if (!useCanWrite()) return null;
  return (
    <section className="stack" aria-label="Connection test">
      <div className="row">
        <Button icon={PlugZap} busy={busy} onClick={() => run(test)}>
          Test connection
        </Button>
        <span className="field-hint grow">
          {tested && tested.node !== node ? 'The node has changed since this test.' : 'Uses the settings below.'}
        </span>
      </div>
      {tested && <Result tested={tested} />}
    </section>
  );
}
