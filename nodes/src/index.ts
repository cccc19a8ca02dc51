import type { NodeType, NodeTypes } from '@millrace/engine/model';
import { external } from './external.ts';
import { fileNodes } from './files/index.ts';
import { httpPoll } from './http/http-poll.ts';
import { httpRequest } from './http/http-request.ts';
import { webhook } from './http/webhook.ts';
import { linkIn } from './link-in.ts';
import { linkOut } from './link-out.ts';
import { processor } from './processor.ts';
import { router } from './router.ts';
import { sqlPoll } from './sql/poll.ts';
import { sqlWrite } from './sql/write.ts';
import { timer } from './timer.ts';

export {
  type SignedRequest,
  signStandard,
  standardKey,
  verifyGitHub,
  verifyStandard,
  verifyToken,
} from './http/signatures.ts';

const builtIn: readonly NodeType[] = [
  processor,
  router,
  timer,
  external,
  linkIn,
  linkOut,
  sqlPoll,
  sqlWrite,
  ...fileNodes,
  httpPoll,
  httpRequest,
  webhook,
];

/** Every built-in node type, by the name that a file gives as `type`. */
export const nodeTypes: NodeTypes = new Map(builtIn.map((nodeType) => [nodeType.type, nodeType]));
