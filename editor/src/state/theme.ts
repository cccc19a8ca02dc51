import { create } from 'zustand';

export type Theme = 'system' | 'light' | 'dark';

const KEY = 'millrace:theme';

export const useTheme = create<Theme>(() => (localStorage.getItem(KEY) as Theme | null) ?? 'system');

export function setTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  useTheme.setState(theme, true);
  document.documentElement.dataset.theme = theme;
}

document.documentElement.dataset.theme = useTheme.getState();
