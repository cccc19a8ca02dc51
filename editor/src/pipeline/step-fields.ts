import type { NetworkFile } from '@millrace/engine/wire';
import type { Schema } from '../form/schema.ts';
import { useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { schemaOf } from '../state/node-types.ts';

export const pipelineSchema = (): Schema => schemaOf('pipeline') as Schema;

/** What a step has besides the fields of its node type, and its wires. */
export function stepFields(): Record<string, Schema> {
  const step = pipelineSchema().properties?.steps?.additionalProperties as Schema;
  const { type: _type, dependsOn: _dependsOn, ...fields } = step.properties ?? {};
  return fields;
}

/** The file for a trial or a connection test, in which a step is the plain node that it runs as. */
export function fileToTry(): NetworkFile {
  const { file, drawn, pipeline } = useDraft.getState();
  if (!pipeline) return file;
  const own = stepFields();
  const nodes = Object.entries(drawn.nodes).map(([name, step]) => {
    const fields = Object.entries(step).filter(([field]) => !Object.hasOwn(own, field));
    return [name, { ...Object.fromEntries(fields), config: { ...nodeOf(file, pipeline)?.config, ...step.config } }];
  });
  return { ...file, nodes: Object.fromEntries(nodes), edges: drawn.edges, tests: undefined };
}
