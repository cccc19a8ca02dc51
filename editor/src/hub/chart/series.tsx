import type { ReactNode } from 'react';

export interface Point {
  time: number;
  value: number;
  /** Whether the line breaks before it. */
  afterGap?: boolean;
}

export interface Series {
  name: string;
  /** Oldest first. */
  points: readonly Point[];
}

/** Each line has a mark of its own as well as a colour. */
const MARKS = [
  'm-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0',
  'm-3-3h6v6h-6z',
  'm0-4 4 7h-8z',
  'm0-4 4 4-4 4-4-4z',
  'm0 4 4-7h-8z',
  'm-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z',
];

export const MOST_SERIES = MARKS.length;

export const markAt = (index: number, x: number, y: number): string => `M${x} ${y}${MARKS[index]}`;

export const Swatch = ({ index }: { index: number }): ReactNode => (
  <svg className="chart-series" data-series={index} width="20" height="10" aria-hidden="true">
    <path className="chart-line" d="M0 5h20" />
    <path d={markAt(index, 10, 5)} />
  </svg>
);
