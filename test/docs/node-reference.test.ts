import { nodeTypes } from '@millrace/nodes';
import { expect, it } from 'vitest';
import { nodeReference } from './node-reference.ts';

it('has the node reference that the definitions give; if not, `npm run docs` writes it', async () => {
  await expect(nodeReference([...nodeTypes.values()])).toMatchFileSnapshot('../../docs/nodes.md');
});
