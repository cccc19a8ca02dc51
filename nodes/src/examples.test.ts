import { resolveNetwork, validateNetwork } from '@millrace/engine/model';
import { describe, expect, it } from 'vitest';
import { batchOf } from '../../test/support/batch.ts';
import { validation } from '../../test/support/network-files.ts';
import { nodeTypes } from './index.ts';

const { context } = validation();
const identity = { tenant: 'acme', network: 'examples', node: 'example', userConfig: {} };

async function outputsOf(nodeType, config, input) {
  const batch = batchOf([input]);
  if (nodeType.process) return nodeType.process(batch.messages[0], { ...batch.toolsFor(0), ...identity, config });
  const instance = nodeType.start(config, { ...identity, sandbox: context.sandbox, report: async () => {} });
  const { results, error } = await instance.process(batch).finally(() => instance.close?.());
  if (error) throw error;
  return results.flat();
}

describe.each([...nodeTypes.values()])('$type', (nodeType) => {
  it('works in exactly one way, and has examples if it turns messages into others', () => {
    const ways = ['process', 'start', 'steps', 'schedule', 'external', 'hook', 'listen', 'events', 'linkedFrom'];
    expect(ways.filter((way) => nodeType[way])).toHaveLength(1);
    // One input says nothing of a node that depends on a server outside, or on the messages before it.
    const isPure = !(nodeType.test || nodeType.expire || ['dedupe', 'throttle'].includes(nodeType.type));
    expect(Boolean(nodeType.examples?.length)).toBe(
      Boolean(nodeType.process ?? nodeType.start) && nodeType.category !== 'sink' && isPure,
    );
  });

  it.each(nodeType.examples ?? [])('does what its example %$ says', async ({ config: fields, input, output }) => {
    const file = { nodes: { example: { type: nodeType.type, ...fields } }, edges: [] };
    // An example that routes names its targets, which a network must then have.
    const targets = [
      Object.values(fields.routes ?? {}),
      fields.otherwise ?? [],
      fields.targets?.map(({ to }) => to) ?? [],
    ];
    for (const to of new Set(targets.flat(2))) {
      file.nodes[to] = { type: 'external' };
      file.edges.push({ from: 'example', to });
    }
    expect(await validateNetwork(file, context)).toEqual([]);
    const { config } = resolveNetwork(file, nodeTypes).nodes.find(({ name }) => name === 'example');
    expect((await outputsOf(nodeType, config, input)).map(({ body }) => body)).toEqual(output);
  });
});
