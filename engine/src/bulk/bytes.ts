/** The entry for nodes that handle bytes. Unlike the main one, it loads no library. */

export { inPieces } from './pieces.ts';
export { asBase64, asUtf8 } from './text.ts';
