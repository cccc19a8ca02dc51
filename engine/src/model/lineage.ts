/** How the fields of a node's input become those of its output. */
export interface FieldFlow {
  readonly fields: readonly {
    readonly destination: string;
    /** Paths in the input. An empty one is the whole body. */
    readonly sources: readonly string[];
    readonly operation: 'rename' | 'copy' | 'compute';
  }[];
  /** Whether every field that is neither written nor `removed` goes on under its own path. */
  readonly keepsOthers: boolean;
  readonly removed: readonly string[];
}

/** What a node's settings say of where data comes from and goes. A dataset's name never holds a credential. */
export interface NodeLineage {
  /** The dataset that its outputs are read from. Its input, such as a tick, is no part of them. */
  readonly reads?: string;
  /** The dataset that its input is written to. */
  readonly writes?: string;
  /** Left out where that cannot be known, as for code. */
  readonly flow?: FieldFlow;
}

/** For a node that changes no field. */
export const unchanged = (): NodeLineage => ({ flow: { fields: [], keepsOthers: true, removed: [] } });
