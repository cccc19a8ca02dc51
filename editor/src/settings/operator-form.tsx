import type { TenantChange, TenantGrants, TenantSettings } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { ActionForm } from '../ui/action-form.tsx';
import { Field, Switch, TextArea } from '../ui/field.tsx';
import { TextField } from '../ui/text-field.tsx';
import { isSize, QUOTAS } from './quotas.ts';

const MIB = 1024 ** 2;

const GRANTS: readonly { name: keyof TenantGrants; title: string }[] = [
  { name: 'folders', title: 'Folders' },
  { name: 'ports', title: 'Ports' },
  { name: 'env', title: 'Environment variables' },
  { name: 'vaultPaths', title: 'Vault paths' },
  { name: 'awsSecrets', title: 'AWS secrets' },
];

/** The text of each field that has been edited, by the field's name. */
type Edits = Partial<Record<string, string>>;

const linesOf = (text: string | undefined): string[] | undefined =>
  text?.split('\n').flatMap((line) => line.trim() || []);

/** Only what was edited is sent, so that the other quotas go on following the defaults. */
function changeOf(edits: Edits, ownRules: boolean): TenantChange {
  const quota = QUOTAS.map(({ name }) => {
    const text = edits[name];
    return [name, text ? Math.round(Number(text) * (isSize(name) ? MIB : 1)) : text === '' ? null : undefined];
  });
  const grants = Object.fromEntries(GRANTS.map(({ name }) => [name, linesOf(edits[name])]));
  return {
    quota: Object.fromEntries(quota),
    egress: ownRules ? { allow: linesOf(edits.allow), deny: linesOf(edits.deny) } : null,
    grants: { ...grants, ports: linesOf(edits.ports)?.map(Number) },
  };
}

export function OperatorForm({
  settings: { quota, egress, grants },
  save,
}: {
  settings: TenantSettings;
  save(change: TenantChange): Promise<void>;
}): ReactNode {
  const [edits, setEdits] = useState<Edits>({});
  const [ownRules, setOwnRules] = useState(egress !== null);
  const edit = (name: string, text: string): void => setEdits({ ...edits, [name]: text });
  const list = (name: string, title: string, items: readonly (string | number)[] = []): ReactNode => (
    <Field key={name} label={title} hint="One on each line">
      {(props) => (
        <TextArea
          {...props}
          className="mono"
          rows={2}
          value={edits[name] ?? items.join('\n')}
          onChange={({ target }) => edit(name, target.value)}
        />
      )}
    </Field>
  );
  return (
    <ActionForm action="Save" submit={() => save(changeOf(edits, ownRules))}>
      <h2>Quota</h2>
      <p className="muted">An empty field brings the default back.</p>
      <div className="field-grid">
        {QUOTAS.map(({ name, title, hint }) => (
          <TextField
            key={name}
            label={isSize(name) ? `${title}, in MiB` : title}
            hint={name === 'requestsPerSecond' ? `${hint}; 0 is no limit` : hint}
            type="number"
            min={0}
            step={isSize(name) ? 'any' : 1}
            value={edits[name] ?? quota[name] / (isSize(name) ? MIB : 1)}
            onChange={(text) => edit(name, text)}
          />
        ))}
      </div>
      <h2>Egress</h2>
      <Switch label="Rules of its own, in place of --allow-egress" checked={ownRules} onChange={setOwnRules} />
      {ownRules && (
        <div className="field-grid">
          {list('allow', 'Allowed ranges', egress?.allow)}
          {list('deny', 'Denied ranges', egress?.deny)}
        </div>
      )}
      <h2>Grants</h2>
      <div className="field-grid">{GRANTS.map(({ name, title }) => list(name, title, grants[name]))}</div>
    </ActionForm>
  );
}
