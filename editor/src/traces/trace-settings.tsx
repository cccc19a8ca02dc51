import type { TraceSettings as Settings } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { edit, useDraft } from '../state/draft.ts';
import { setIn } from '../state/edits.ts';
import { useProblems } from '../state/problems.ts';
import { Field, Input, Switch } from '../ui/field.tsx';

/** A default is left out of the file. */
function set<Name extends keyof Settings>(name: Name, value: Settings[Name]): void {
  edit((file) => {
    const given = Object.entries({ ...file.traces, [name]: value }).filter(([, each]) => each !== undefined);
    return setIn(file, ['traces'], given.length > 0 ? Object.fromEntries(given) : undefined);
  }, `network.traces.${name}`);
}

export function TraceSettings(): ReactNode {
  const { enabled = true, keepFor = '', keepBodies = false } = useDraft(({ file }) => file.traces) ?? {};
  const problem = useProblems(({ all }) => all.find(({ path }) => path.startsWith('traces')));
  return (
    <>
      <Switch label="Trace every message" checked={enabled} onChange={(on) => set('enabled', on ? undefined : false)} />
      {enabled && (
        <Switch
          label="Keep bodies, to read and replay"
          checked={keepBodies}
          onChange={(on) => set('keepBodies', on || undefined)}
        />
      )}
      {(enabled || problem) && (
        <Field label="Keep traces for" hint="Less, if the telemetry quota fills first." error={problem?.detail}>
          {(props) => (
            <Input
              {...props}
              placeholder="24h"
              value={keepFor}
              onChange={({ target }) => set('keepFor', target.value || undefined)}
            />
          )}
        </Field>
      )}
    </>
  );
}
