import type { NetworkFile } from '@millrace/engine/wire';
import { expect, it } from 'vitest';
import { addNode, connect, disconnect, removeNode, renameNode, setNodeField } from './edits.ts';
import { stepsAsNetwork, stepsOf, withSteps } from './steps.ts';

const steps = {
  read: { type: 'processor', dependsOn: [], code: 'a' },
  sum: { type: 'map', dependsOn: ['read'], retry: { attempts: 2 } },
  write: { dependsOn: ['sum', 'read'], type: 'file-write' },
};
const fileOf = (steps: unknown): NetworkFile =>
  ({ nodes: { tick: { type: 'timer' }, job: { type: 'pipeline', steps } } }) as NetworkFile;
const file = fileOf(steps);
const noSchema = () => undefined;
const edited = (change: (network: NetworkFile) => NetworkFile, from = file) =>
  withSteps(from, 'job', change(stepsAsNetwork(from.nodes.job)));
const stepsAfter = (change: (network: NetworkFile) => NetworkFile) => stepsOf(edited(change).nodes.job);

it('shows dependencies as edges, and maps back to the same text', () => {
  const network = stepsAsNetwork(file.nodes.job);
  expect(network.nodes.sum).toEqual({ type: 'map', retry: { attempts: 2 } });
  expect(network.edges?.map(({ from, to }) => `${from}>${to}`)).toEqual(['read>sum', 'sum>write', 'read>write']);
  expect(JSON.stringify(edited(structuredClone))).toBe(JSON.stringify(file));
});

it('turns edits of the network into edits of the steps', () => {
  const added = stepsAfter((each) => connect(addNode(each, 'tell', { type: 'hub' }), { from: 'write', to: 'tell' }));
  expect(added.tell).toEqual({ type: 'hub', dependsOn: ['write'] });
  expect(stepsAfter((each) => disconnect(each, { from: 'read', to: 'sum' }, noSchema)).sum).not.toHaveProperty(
    'dependsOn',
  );
  expect(stepsAfter((each) => renameNode(each, 'read', 'fetch', noSchema)).write?.dependsOn).toEqual(['sum', 'fetch']);
  expect(stepsAfter((each) => removeNode(each, 'sum', noSchema))).toEqual({
    read: steps.read,
    write: { type: 'file-write', dependsOn: ['read'] },
  });
});

it('keeps the identity of what an edit leaves alone', () => {
  const after = edited((each) => setNodeField(each, 'read', ['code'], 'b'));
  expect(after.nodes.tick).toBe(file.nodes.tick);
  expect(stepsOf(after.nodes.job).sum).toBe(steps.sum);
  expect(stepsAsNetwork(after.nodes.job).nodes.sum).toBe(stepsAsNetwork(file.nodes.job).nodes.sum);
});

it('loses nothing of steps that are written wrongly', () => {
  const faulty = fileOf({ odd: 7, text: { type: 'map', dependsOn: 'odd' }, lost: { type: 'map', dependsOn: ['no'] } });
  expect(edited(structuredClone, faulty)).toEqual(faulty);
  expect(stepsAsNetwork(fileOf('none').nodes.job)).toEqual({ nodes: {}, edges: [] });
});
