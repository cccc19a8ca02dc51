/** The shapes of a tenant's library and links that cross HTTP. */
import type { Attributes, Json, Problem } from './wire.ts';

/** A JSON Schema of draft 2020-12, or of 2019-09 or 7 if its `$schema` says so. */
export type JsonSchema = { [keyword: string]: Json };

/** The least scores, from 0 to 1, that quality results may have. */
export interface QualityThresholds {
  minScore?: number;
  /** By the rule's name. */
  rules?: Record<string, number>;
  /** The datasets that they apply to. Default: the one with the type's name. */
  datasets?: string[];
}

export interface MessageTypeDefinition {
  description?: string;
  /** A body of this type. It must fit the schema. */
  sample?: string;
  schema?: JsonSchema;
  /** Refuse bodies that do not fit the schema. */
  enforce?: boolean;
  /** A module whose default export takes a message and returns attributes to add to it. */
  auditor?: string;
  quality?: QualityThresholds;
}

export interface FunctionDefinition {
  description?: string;
  code: string;
}

export interface Versioned {
  /** From 1. It rises with each change. */
  version: number;
  updatedAt: string;
}

export type MessageType = MessageTypeDefinition & Versioned & { name: string };
export type NamedFunction = FunctionDefinition & Versioned & { name: string };

export interface TenantConfig {
  config: { [key: string]: Json };
  /** 0 until it is first set. */
  version: number;
}

export type MessageTypeSummary = Omit<MessageType, 'sample' | 'schema' | 'enforce' | 'auditor' | 'quality'> & {
  enforce: boolean;
  audited: boolean;
};
export type FunctionSummary = Omit<NamedFunction, 'code'>;

/** What a type makes of one body, whether or not it is enforced. */
export interface BodyCheck {
  /** Empty when the body fits. A path starts at `body`. */
  errors: Problem[];
  /** What the auditor picked. */
  attributes: Attributes;
}

/** `to`: this tenant sends. `from`: it receives. */
export type LinkDirection = 'to' | 'from';

/** This tenant's consent to a link. */
export interface Link {
  direction: LinkDirection;
  tenant: string;
  /** `waiting` until the other tenant agrees too, whether or not there is such a tenant. */
  state: 'active' | 'waiting';
  createdAt: string;
}
