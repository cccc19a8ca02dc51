import type { Used } from '../model/tenant-settings.ts';
import usageLua from './lua/usage.lua?raw';
import { script } from './script.ts';
import type { Store } from './store.ts';

const usageScript = script(usageLua);

export const readUsed = async (store: Store): Promise<Used> => (await store.run<Used>(usageScript, {})).reply;
