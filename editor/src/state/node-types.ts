import type { NodeTypeSummary } from '@millrace/client';
import { create } from 'zustand';
import type { SchemaOf } from './edits.ts';
import { client } from './session.ts';

/** Loaded before any part of a network's page is shown. */
export const useNodeTypes = create<{ types: readonly NodeTypeSummary[] }>(() => ({ types: [] }));

export const nodeType = (type: string): NodeTypeSummary | undefined =>
  useNodeTypes.getState().types.find((each) => each.type === type);
export const schemaOf: SchemaOf = (type) => nodeType(type)?.schema;

export async function loadNodeTypes(): Promise<void> {
  if (useNodeTypes.getState().types.length === 0) useNodeTypes.setState({ types: (await client.nodeTypes()).items });
}
