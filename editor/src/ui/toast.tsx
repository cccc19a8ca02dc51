import { CircleAlert, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { explain, noticeFailure } from '../state/session.ts';

type Toast = { text: string; tone: 'success' | 'danger' };

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function toast(text: string, tone: Toast['tone'] = 'success'): void {
  const added = { text, tone };
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.filter((each) => each.text !== text).slice(-2), added] }));
  setTimeout(
    () => useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each !== added) })),
    tone === 'danger' ? 9000 : 4000,
  );
}

export function toastError(error: unknown): void {
  noticeFailure(error);
  toast(explain(error), 'danger');
}

export const Toasts = (): ReactNode => (
  <div className="toasts" role="status">
    {useToasts().toasts.map(({ text, tone }) => (
      <div key={text} className="toast" data-tone={tone}>
        {tone === 'danger' ? <CircleAlert /> : <CircleCheck />}
        {text}
      </div>
    ))}
  </div>
);
