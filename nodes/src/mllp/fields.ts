import { duration } from '@millrace/engine/model';
import { z } from 'zod';

export const port = z.int().min(1).max(65_535);

/** A duration from 100ms to `longest`, which is `longestMs`. */
export const timeLimit = (longest: string, longestMs: number): typeof duration =>
  duration.refine((ms: number) => ms >= 100 && ms <= longestMs, {
    error: `This must be between 100ms and ${longest}.`,
    params: { fix: 'Use a time in that range.' },
  });
