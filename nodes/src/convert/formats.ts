import type { Format } from './format.ts';

/** By the name that `from` and `to` give. `textFormat` in document.ts makes one of a parser and a printer. */
export const formats = {} satisfies Record<string, Format>;
