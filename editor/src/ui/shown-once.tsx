import type { ReactNode } from 'react';
import { Button, CopyButton } from './button.tsx';
import { Dialog } from './dialog.tsx';

export interface Once {
  title: string;
  note: string;
  noun: 'key' | 'link';
  text: string;
}

/** A key or a link that the server will not give again. */
export const ShownOnce = ({ title, note, noun, text, onClose }: Once & { onClose(): void }): ReactNode => (
  <Dialog
    title={title}
    onClose={onClose}
    onSubmit={onClose}
    actions={
      <Button type="submit" variant="primary">
        Done
      </Button>
    }
  >
    <p className="muted">{note} It is not shown again.</p>
    <div className="row">
      <code className="grow">{text}</code>
      <CopyButton text={text} label={`Copy the ${noun}`} />
    </div>
  </Dialog>
);
