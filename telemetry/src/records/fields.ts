import { z } from 'zod';
import { HUB_LIMITS } from '../limits.ts';

/** The last moment of the year 9999. A time in microseconds is past it. */
const LAST_TIME = 253_402_300_799_999;

export const name = z.string().min(1).max(HUB_LIMITS.nameLength);
export const text = z.string().max(HUB_LIMITS.textLength);
export const count = z.int().min(0);
export const timestamp = z.int().min(0).max(LAST_TIME).describe('In epoch milliseconds.');
export const score = z.number().min(0).max(1).describe('From 0 to 1.');
