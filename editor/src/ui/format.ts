const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const formatCount = (count: number): string =>
  count < 10_000 ? count.toLocaleString('en') : compact.format(count);
export const formatRate = (rate: number): string => `${compact.format(rate < 10 ? rate : Math.round(rate))}/s`;
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

export function formatAge(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => milliseconds >= each) ?? ['ms', 1];
  return `${Math.floor(milliseconds / size)}${unit}`;
}

export function formatAgo(time: string): string {
  const age = Date.now() - Date.parse(time);
  return age < 5000 ? 'just now' : `${formatAge(age)} ago`;
}

export const formatTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const formatShortcut = (shortcut: string): string =>
  shortcut
    .replace('mod', /Mac/.test(navigator.userAgent) ? '⌘' : 'ctrl')
    .split('+')
    .map((key) => key.charAt(0).toUpperCase() + key.slice(1))
    .join(' ');
