import type { SubscriptionEvent } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { client } from '../../state/session.ts';
import { ActionDialog } from '../../ui/action-form.tsx';
import { ShownOnce } from '../../ui/shown-once.tsx';
import { TextField } from '../../ui/text-field.tsx';

const EVENTS: Readonly<Record<SubscriptionEvent, string>> = {
  'state.transition': 'A run changes state',
  'quality.breach': 'A score is below its threshold',
  'slo.breach': 'A network breaks its budget',
  'slo.recovered': 'It is within budget again',
  'edge.halted': 'An edge halts',
};

const newSecret = (): string => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;

export function WebhookDialog({ tenant, onClose }: { tenant: string; onClose(): void }): ReactNode {
  const [url, setUrl] = useState('');
  const [environment, setEnvironment] = useState('');
  const [secret, setSecret] = useState('');
  const [events, setEvents] = useState<SubscriptionEvent[]>(['state.transition']);
  const [made, setMade] = useState<string>();
  const submit = async (): Promise<void> => {
    if (events.length === 0) throw new Error('Choose at least one event.');
    const input = { url, events, environment: environment || undefined, secret: secret || newSecret() };
    await client.tenant(tenant).subscriptions.create(input);
    if (secret) onClose();
    else setMade(input.secret);
  };
  if (made) {
    const note = 'The receiver checks each signature with this key.';
    return <ShownOnce title="The signing secret" note={note} noun="key" text={made} onClose={onClose} />;
  }
  return (
    <ActionDialog title="New webhook" action="Subscribe" submit={submit} onClose={onClose}>
      <TextField label="URL" required placeholder="https://" value={url} onChange={setUrl} />
      <fieldset className="hub-choices">
        <legend>Events</legend>
        {(Object.keys(EVENTS) as SubscriptionEvent[]).map((event) => (
          <label key={event} className="row">
            <input
              type="checkbox"
              checked={events.includes(event)}
              onChange={({ target }) =>
                setEvents(target.checked ? [...events, event] : events.filter((each) => each !== event))
              }
            />
            <code className="grow">{event}</code>
            <span className="muted">{EVENTS[event]}</span>
          </label>
        ))}
      </fieldset>
      <TextField label="Environment" placeholder="Any" value={environment} onChange={setEnvironment} />
      <TextField
        label="Signing secret"
        hint="Leave it empty to have one made."
        type="password"
        autoComplete="new-password"
        value={secret}
        onChange={setSecret}
      />
    </ActionDialog>
  );
}
