import { ChevronDown, Ellipsis, type LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useRef } from 'react';
import { Button, IconButton } from './button.tsx';

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  run(): void;
}

/** Opened by a button that shows `children`, or else only an icon. */
export function Menu({
  label,
  icon = Ellipsis,
  items,
  children,
}: {
  label: string;
  icon?: LucideIcon;
  items: MenuItem[];
  children?: ReactNode;
}): ReactNode {
  const id = useId();
  const ref = useRef<HTMLDivElement>(null);
  const choices = (): HTMLElement[] => [...(ref.current?.querySelectorAll<HTMLElement>('button:enabled') ?? [])];
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = choices();
    all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
  };
  const trigger = { popoverTarget: id, 'aria-haspopup': 'menu' } as const;
  return (
    <>
      {children ? (
        <Button variant="ghost" title={label} {...trigger}>
          {children}
          <ChevronDown />
        </Button>
      ) : (
        <IconButton icon={icon} label={label} {...trigger} />
      )}
      <div
        ref={ref}
        id={id}
        className="menu"
        popover="auto"
        role="menu"
        aria-label={label}
        onKeyDown={onKeyDown}
        onToggle={({ newState }) => newState === 'open' && choices()[0]?.focus()}
      >
        {items.map((item) => (
          <Button
            key={item.label}
            role="menuitem"
            variant="ghost"
            icon={item.icon}
            disabled={item.disabled}
            data-danger={item.danger}
            onClick={() => {
              ref.current?.hidePopover();
              item.run();
            }}
          >
            {item.label}
          </Button>
        ))}
      </div>
    </>
  );
}
