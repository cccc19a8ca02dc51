import type { Command } from 'commander';
import { edgeName } from '../failures.ts';
import { examples } from '../flags.ts';
import { openNetwork, type RemoteFlags, remoteCommand } from '../remote.ts';
import { counted, print } from '../terminal.ts';

const PAUSING = {
  pause: { done: 'Paused', description: 'Pause a network, a node or an edge. Its backlog is kept.' },
  resume: { done: 'Resumed', description: 'Resume a network, a node or an edge. A halted edge tries again.' },
} as const;

function registerPausing(program: Command, verb: keyof typeof PAUSING): void {
  const { done, description } = PAUSING[verb];
  remoteCommand(program, `${verb} <network>`, description)
    .argument('[node]', 'a node, or the start of an edge')
    .argument('[to]', 'the end of the edge')
    .addHelpText('after', examples(...['', ' price', ' price triage'].map((part) => `millrace ${verb} orders${part}`)))
    .action(async (name: string, from: string | undefined, to: string | undefined, flags: RemoteFlags) => {
      const network = await openNetwork(flags, name);
      const [target, label] =
        from === undefined
          ? [network, `the network ${name}`]
          : to === undefined
            ? [network.node(from), `the node ${from}`]
            : [network.edge(from, to), `the edge ${edgeName({ from, to })}`];
      await target[verb]();
      await print(`${done} ${label}.`);
    });
}

async function fire(network: string, node: string, flags: RemoteFlags): Promise<void> {
  await print(...(await (await openNetwork(flags, network)).node(node).fire()).trackingIds);
}

async function skip(network: string, from: string, to: string, flags: RemoteFlags): Promise<void> {
  const { skipped } = await (await openNetwork(flags, network)).edge(from, to).skip();
  await print(`Moved ${counted(skipped, 'message')} to the dead letters.`);
}

async function purge(network: string, from: string, to: string, flags: RemoteFlags): Promise<void> {
  const { purged } = await (await openNetwork(flags, network)).edge(from, to).purge();
  await print(`Dropped ${counted(purged, 'message')}.`);
}

export function registerHandles(program: Command): void {
  remoteCommand(program, 'fire <network> <node>', 'Make a Timer tick now, and print the tracking id.')
    .addHelpText('after', examples('millrace fire orders clock'))
    .action(fire);
  registerPausing(program, 'pause');
  registerPausing(program, 'resume');
  remoteCommand(program, 'skip <network> <from> <to>', 'Move the message at the head of an edge to the dead letters.')
    .addHelpText('after', examples('millrace skip orders price triage'))
    .action(skip);
  remoteCommand(program, 'purge <network> <from> <to>', "Drop an edge's backlog. This cannot be undone.")
    .addHelpText('after', examples('millrace purge orders triage review'))
    .action(purge);
}
