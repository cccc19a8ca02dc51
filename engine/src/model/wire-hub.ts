/** The shapes of the hub that cross HTTP. A `timestamp` is in epoch milliseconds, and a score is from 0 to 1. */
import type { Json, PageRequest } from './wire.ts';
import type { JsonSchema, QualityThresholds, Versioned } from './wire-library.ts';

/** As it is sent: the hub fills in the `Filled` fields that are left out. */
type Sent<Stored, Filled extends keyof Stored> = Omit<Stored, Filled> & Partial<Pick<Stored, Filled>>;

export type RunState = 'PENDING' | 'RUNNING' | 'PAUSED' | 'RETRYING' | 'COMPLETED' | 'FAILED' | 'CANCELLED';
export type RunAction = 'resume' | 'restart' | 'cancel';

export interface RunKey {
  environment: string;
  dataset: string;
  pipeline: string;
  /** Empty where the dataset has none. */
  partition: string;
  runId: string;
}

export type RunKeyInput = Sent<RunKey, 'partition'>;

export interface TransitionInput {
  key: RunKeyInput;
  state: RunState;
  reason?: string;
  timestamp?: number;
}

/** `from` and `to` are the same if nothing changed. */
export interface Transition {
  id: string;
  from: RunState;
  to: RunState;
}

export interface RunChange {
  from: RunState;
  to: RunState;
  reason: string | null;
  timestamp: number;
}

export interface Checkpoint {
  stage: string;
  /** Whatever the pipeline needs to go on from here. */
  position?: Json;
  timestamp: number;
}

export interface RunFailure {
  stage?: string;
  reason: string;
  timestamp: number;
}

export type CheckpointInput = Sent<Checkpoint, 'timestamp'> & { key: RunKeyInput };
export type FailureInput = Sent<RunFailure, 'timestamp'> & { key: RunKeyInput };

export interface Run {
  id: string;
  key: RunKey;
  state: RunState;
  createdAt: string;
  updatedAt: string;
  /** Oldest first, as are the other two. */
  history: RunChange[];
  /** The latest of each stage. */
  checkpoints: Checkpoint[];
  failures: RunFailure[];
}

export type RunQuery = PageRequest & Partial<RunKey> & { state?: RunState };

export interface Recovery {
  lastCheckpoint: Checkpoint | null;
  failedStage: string | null;
  failureReason: string | null;
  retryCount: number;
  /** What may be done with the run now. */
  options: (RunAction | 'resume-unchanged')[];
  /** For the run of a pipeline node: the steps that have been changed since it started. */
  changedSteps?: string[];
}

export type MetricUnit =
  'COUNT' | 'BYTES' | 'MILLISECONDS' | 'SECONDS' | 'PERCENT' | 'RATIO' | 'RECORDS_PER_SECOND' | 'BYTES_PER_SECOND';

export interface Metric {
  environment: string;
  dataset?: string;
  pipeline: string;
  runId?: string;
  mode: 'BATCH' | 'STREAMING';
  provider?: string;
  stage?: string;
  name: string;
  value: number;
  unit: MetricUnit;
  timestamp: number;
  tags: Record<string, string>;
}

export type MetricInput = Sent<Metric, 'mode' | 'timestamp' | 'tags'>;

/** Both ends are included. */
export interface TimeQuery extends PageRequest {
  from?: number;
  to?: number;
  /** By `timestamp`, then by arrival. Default: `oldest` first. */
  order?: 'oldest' | 'newest';
}

export type MetricQuery = TimeQuery &
  Partial<Pick<Metric, 'environment' | 'dataset' | 'pipeline' | 'runId' | 'name' | 'mode' | 'stage'>>;

export interface FieldLineage {
  source: string;
  destination: string;
  operation?: string;
}

export interface LineageEdge {
  source: string;
  destination: string;
  fields: FieldLineage[];
  transformation?: string;
  pipeline?: string;
  runId?: string;
  stage?: string;
  provider?: string;
  timestamp: number;
}

export type LineageInput = Sent<LineageEdge, 'fields' | 'timestamp'>;

export interface LineageQuery {
  dataset: string;
  /** Default: `backward`. */
  direction?: 'backward' | 'forward';
  field?: string;
  /** How many edges away to look. Default: any number. */
  depth?: number;
}

export interface Lineage {
  /** Those that were reached, nearest first. The one asked about is among them only if a cycle leads back to it. */
  datasets: string[];
  edges: LineageEdge[];
  /** Set if there is more than one answer may hold. */
  truncated?: true;
}

export interface RuleResult {
  name: string;
  passed: number;
  failed: number;
  score: number;
}

export interface QualityResult {
  environment?: string;
  dataset: string;
  pipeline?: string;
  runId?: string;
  total: number;
  passed: number;
  failed: number;
  score: number;
  rules: RuleResult[];
  timestamp: number;
  /** The thresholds that it fell below, as they stood when it arrived. */
  breaches: QualityBreach[];
}

export interface QualityBreach {
  contract: string;
  version: number;
  /** Null for the result's own score. */
  rule: string | null;
  score: number;
  minScore: number;
}

export type QualityInput = Sent<Omit<QualityResult, 'rules' | 'breaches'>, 'failed' | 'score' | 'timestamp'> & {
  rules?: Sent<RuleResult, 'score'>[];
};

export type QualityQuery = TimeQuery & Partial<Pick<QualityResult, 'environment' | 'dataset' | 'pipeline' | 'runId'>>;

interface RecordData {
  transition: TransitionInput;
  checkpoint: CheckpointInput;
  failure: FailureInput;
  metric: MetricInput;
  lineage: LineageInput;
  quality: QualityInput;
  /** A RunEvent, JobEvent or DatasetEvent. */
  openlineage: object;
}

/** Anything that the hub takes. One whose `id` it has already taken is passed over. */
export type HubRecord = {
  [Type in keyof RecordData]: { type: Type; id?: string; data: RecordData[Type] };
}[keyof RecordData];

export interface ContractDefinition {
  description?: string;
  schema: JsonSchema;
  quality?: QualityThresholds;
}

/** One way in which two schemas disagree. `path` reads like `items[].price`, and is empty for the whole value. */
export interface SchemaConflict {
  path: string;
  kind: 'missing' | 'required' | 'type' | 'nullable' | 'enum' | 'constraint' | 'unexpected';
  detail: string;
}

export interface Contract extends Partial<ContractDefinition>, Versioned {
  name: string;
  /** How it breaks with the version before it, if that is still kept. */
  breaking: SchemaConflict[];
}
