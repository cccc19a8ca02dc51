const DAY_MS = 24 * 3600 * 1000;

/** docs/limits.md states each of these. */
export const HUB_LIMITS = {
  requestBytes: 4 * 1024 * 1024,
  /** An OpenLineage event, once inflated. */
  eventBytes: 16 * 1024 * 1024,
  records: 1000,
  nameLength: 1000,
  textLength: 4000,
  tags: 50,
  fields: 5000,
  rules: 500,
  positionBytes: 4096,
  /** Of each of a run's history, checkpoints and failures. The oldest give way. */
  runItems: 200,
  /** In one answer. */
  lineageEdges: 5000,
  pageBytes: 8 * 1024 * 1024,
} as const;

/** From when an entry was last written. */
export const KEEP_MS = {
  run: 90 * DAY_MS,
  metric: 30 * DAY_MS,
  lineage: 400 * DAY_MS,
  quality: 90 * DAY_MS,
  /** The id of a change to a run. */
  taken: DAY_MS,
  /** The inputs and outputs that an OpenLineage run has named so far. */
  ends: 7 * DAY_MS,
} as const;
