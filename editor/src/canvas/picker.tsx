import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { create } from 'zustand';
import { Dialog } from '../ui/dialog.tsx';
import { Input } from '../ui/field.tsx';
import { formatShortcut } from '../ui/format.ts';

const SHOWN = 50;

export interface Choice {
  label: string;
  detail?: string;
  icon?: ReactNode;
  shortcut?: string;
  run(): void;
}

interface Question {
  title: string;
  /** `query` is trimmed and in lower case. */
  choices(query: string): Choice[];
}

const usePicker = create<{ question?: Question }>(() => ({}));

/** Asks for one of a list, which typing narrows. */
export const pick = (question: Question): void => usePicker.setState({ question });

/** Best first: the label is the query, starts with it or holds it, or else the detail holds it. */
export function matching<Item extends Pick<Choice, 'label' | 'detail'>>(items: Item[], query: string): Item[] {
  const rank = ({ label, detail = '' }: Item): number => {
    const text = label.toLowerCase();
    return [text === query, text.startsWith(query), text.includes(query), detail.toLowerCase().includes(query)].indexOf(
      true,
    );
  };
  return items.filter((item) => rank(item) >= 0).sort((a, b) => rank(a) - rank(b));
}

function List({ title, choices }: Question): ReactNode {
  const id = useId();
  const [query, setQuery] = useState('');
  const [active, setActive] = useState(0);
  const found = choices(query.trim().toLowerCase());
  const shown = found.slice(0, SHOWN);
  const close = (): void => usePicker.setState({ question: undefined });
  const choose = (choice?: Choice): void => {
    if (!choice) return;
    close();
    choice.run();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || shown.length === 0) return;
    event.preventDefault();
    const next = (active + step + shown.length) % shown.length;
    setActive(next);
    document.getElementById(id + next)?.scrollIntoView({ block: 'nearest' });
  };
  return (
    <Dialog title={title} onClose={close} onSubmit={() => choose(shown[active])}>
      <Input
        role="combobox"
        aria-label={title}
        aria-expanded={shown.length > 0}
        aria-controls={id}
        aria-activedescendant={shown[active] && id + active}
        placeholder="Type to search"
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value);
          setActive(0);
        }}
      />
      <div id={id} className="choices" role="listbox" aria-label="Matches" hidden={shown.length === 0}>
        {shown.map((choice, index) => (
          <button
            key={index}
            id={id + index}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onPointerMove={() => setActive(index)}
            onClick={() => choose(choice)}
          >
            {choice.icon}
            <span className="grow">
              <span className="truncate">{choice.label}</span>
              {choice.detail && <small className="truncate muted">{choice.detail}</small>}
            </span>
            {choice.shortcut && <kbd>{formatShortcut(choice.shortcut)}</kbd>}
          </button>
        ))}
      </div>
      {found.length === 0 && <p className="muted">Nothing matches.</p>}
      {found.length > SHOWN && <p className="muted">Keep typing to see the other {found.length - SHOWN}.</p>}
    </Dialog>
  );
}

export function Picker(): ReactNode {
  const { question } = usePicker();
  return question && <List key={question.title} {...question} />;
}
