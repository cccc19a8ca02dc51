import { Check, Copy, LoaderCircle, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { toastError } from './toast.tsx';

type ButtonProps = ComponentProps<'button'> & {
  variant?: 'primary' | 'danger' | 'ghost';
  icon?: LucideIcon;
  busy?: boolean;
};

export function Button({
  variant,
  icon: Icon,
  busy,
  disabled,
  className = '',
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${className}`}
      data-variant={variant}
      disabled={disabled || busy}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** `label` is both its accessible name and its tooltip, which shows below it unless `tip` says otherwise. */
export function IconButton({
  label,
  tip,
  className = '',
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string; tip?: 'top' | 'right' }): ReactNode {
  return <Button variant="ghost" className={`icon-button ${className}`} aria-label={label} data-tip={tip} {...rest} />;
}

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    if (!isSecureContext) throw new Error('Browsers allow copying only over HTTPS. Select the text and copy it.');
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : label}
      onClick={() => copy().catch(toastError)}
    />
  );
}
