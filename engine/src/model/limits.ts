const KIB = 1024;
const MIB = 1024 * KIB;
const GIB = 1024 * MIB;

/** The limits that more than one part enforces. docs/limits.md states them all. */
export const LIMITS = {
  /** A larger body, in UTF-8 bytes, spills to bulk storage. */
  inlineBytes: 256 * KIB,
  messageBytes: 5 * GIB,
  /** The largest body that a node can read whole; past it, it streams. */
  readableBytes: 16 * MIB,
  /** The body of a request to a node's own URL, which is held whole until it is verified. */
  webhookBytes: 25 * MIB,
  batchMessages: 10_000,
  batchBytes: 32 * MIB,
  receiveMessages: 1000,
  /** What one message may yield. */
  outputs: 100_000,
  outputBytes: 32 * MIB,
  /** What one message or batch may take once it is copied to each edge. */
  copyBytes: 256 * MIB,
  /** A commit stops at the message that takes its outputs past this. */
  commitBytes: 4 * MIB,
  /** A node stops starting messages after this long, so that slow work is committed as it goes. */
  sliceMs: 200,
  /** Groups, idempotency keys and table keys, in characters. */
  keyLength: 512,
  attributeBytes: 8 * KIB,
  tableValueBytes: 1 * MIB,
  lanes: 256,
} as const;

/** Of one tenant's library and links. */
export const LIBRARY_LIMITS = {
  /** Message types, and also functions. */
  entries: 500,
  bytes: 8 * MIB,
  /** What is kept of one message type's past, and of all types' together. */
  earlierVersions: 100,
  earlierBytes: 32 * MIB,
  descriptionBytes: 2 * KIB,
  schemaBytes: 256 * KIB,
  codeBytes: 1 * MIB,
  configBytes: 64 * KIB,
  requestBytes: 4 * MIB,
  links: 200,
} as const;
