import { MillraceError } from '../model/errors.ts';
import type { NetworkNode } from '../model/network.ts';
import type { NodeType } from '../model/node-type.ts';
import { resolveNetwork } from '../model/resolve.ts';
import { neighboursOf, partsOf, textAt } from '../model/structure.ts';
import { invalidNetwork, type ValidationContext, validateNode } from '../model/validate.ts';
import type { NodeFile, TrialRequest } from '../model/wire.ts';
import { chooseFrom, quoted } from '../model/words.ts';
import type { Scope } from '../scope.ts';

/** One valid node of a draft, and what it needs to know of the rest, which may be unfinished. */
export interface DraftNode extends NetworkNode {
  /** That of the deployed node with its id and type, whose memory it then reads. */
  readonly uid: string;
  readonly nodeType: NodeType;
  readonly targets: readonly string[];
  /** The first node with an edge to it, and what that sends. */
  readonly source: { readonly name: string; readonly sends?: string };
}

export async function draftNode(scope: Scope, network: string, { file, node: name }: TrialRequest): Promise<DraftNode> {
  const context: ValidationContext = { ...scope.services, library: scope.store.tenant.library };
  const { nodeTypes } = context;
  const { nodes } = partsOf(file);
  if (!nodes.has(name)) {
    throw new MillraceError('NODE_NOT_IN_DRAFT', `The draft has no node called ${quoted(name)}.`, {
      fix: nodes.size > 0 ? chooseFrom(name, [...nodes.keys()]) : 'Add it under nodes.',
    });
  }
  const problems = await validateNode(file, name, context);
  if (problems.length > 0) throw invalidNetwork(problems);
  const node = resolveNetwork({ nodes: { [name]: nodes.get(name) as NodeFile } }, nodeTypes).nodes[0] as NetworkNode;
  const { sources, targets } = neighboursOf(file, name);
  const [sourceName = ''] = sources;
  const source = nodes.get(sourceName);
  const sends = textAt(source, 'sends') ?? nodeTypes.get(textAt(source, 'type') ?? '')?.sends;
  const deployed = [...((await scope.deployments.find(network))?.graph.nodes.values() ?? [])];
  const { uid = 'draft' } = deployed.find(({ id, type }) => id === node.id && type === node.type) ?? {};
  return { ...node, uid, nodeType: nodeTypes.get(node.type) as NodeType, targets, source: { name: sourceName, sends } };
}
