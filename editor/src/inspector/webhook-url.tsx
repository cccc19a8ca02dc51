import type { ReactNode } from 'react';
import { useDraft } from '../state/draft.ts';
import { useDeployedName } from '../state/live.ts';
import { SERVER_URL } from '../state/session.ts';
import { CopyButton } from '../ui/button.tsx';

export function WebhookUrl({ name }: { name: string }): ReactNode {
  const { tenant, network } = useDraft.getState();
  const deployed = useDeployedName(name);
  const url = `${SERVER_URL}v1/webhooks/${[tenant, network, name].map(encodeURIComponent).join('/')}`;
  const untilDeployed = deployed
    ? 'The new name changes the URL. Deploy, then give the sender this one.'
    : 'It works once the network is deployed.';
  return (
    <section className="stack" aria-label="Webhook URL">
      <h3>URL</h3>
      <div className="row">
        <code className="grow webhook-url">{url}</code>
        <CopyButton text={url} label="Copy the URL" />
      </div>
      <p className="field-hint">{deployed === name ? 'The sender posts here, with no Millrace key.' : untilDeployed}</p>
    </section>
  );
}
