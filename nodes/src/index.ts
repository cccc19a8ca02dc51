import type { NodeType, NodeTypes } from '@millrace/engine/model';
import { external } from './external.ts';
import { linkIn } from './link-in.ts';
import { linkOut } from './link-out.ts';
import { processor } from './processor.ts';
import { router } from './router.ts';
import { timer } from './timer.ts';

const builtIn: readonly NodeType[] = [processor, router, timer, external, linkIn, linkOut];

/** Every built-in node type, by the name that a file gives as `type`. */
export const nodeTypes: NodeTypes = new Map(builtIn.map((nodeType) => [nodeType.type, nodeType]));
