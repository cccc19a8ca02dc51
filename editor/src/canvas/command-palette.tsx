import type { NodeFile } from '@millrace/engine/wire';
import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { selectIn } from '../network/location.ts';
import { useCommand, useCommands } from '../state/commands.ts';
import { useDraft } from '../state/draft.ts';
import { isPipeline, stepsOf } from '../state/steps.ts';
import { IconButton } from '../ui/button.tsx';
import { NodeIcon } from '../ui/node-icon.tsx';
import { focusShape } from './actions.ts';
import { type Choice, matching, Picker, pick } from './picker.tsx';

const TITLE = 'Search and commands';

/** The first line of a node's settings, code included, that holds `query`. */
function lineWith(value: unknown, query: string, path = ''): string | undefined {
  if (typeof value === 'object' && value !== null) {
    return Object.entries(value)
      .map(([key, child]) => lineWith(child, query, path ? `${path}.${key}` : key))
      .find(Boolean);
  }
  const lines = String(value).split('\n');
  const index = lines.findIndex((line) => line.toLowerCase().includes(query));
  return index < 0 ? undefined : `${path}${lines.length > 1 ? `, line ${index + 1}` : ''}: ${lines[index]?.trim()}`;
}

/** Nodes and steps alike. A step of a pipeline that is not open is called `pipeline/step`. */
function findNodes(query: string): Choice[] {
  const { file, pipeline: open } = useDraft.getState();
  const choice = (name: string, { position: _, ...node }: NodeFile, pipeline?: string): Choice => ({
    label: pipeline && pipeline !== open ? `${pipeline}/${name}` : name,
    detail: query && lineWith(isPipeline(node) ? { ...node, steps: {} } : node, query),
    icon: <NodeIcon type={node.type} />,
    run: (): void => {
      selectIn(pipeline, { node: name });
      focusShape(name);
    },
  });
  const all = Object.entries(file.nodes)
    .sort(([a], [b]) => Number(b === open) - Number(a === open))
    .flatMap(([name, node]) => {
      const steps = Object.entries(stepsOf(node)).map(([step, fields]) => choice(step, fields, name));
      return name === open ? [...steps, choice(name, node)] : [choice(name, node), ...steps];
    });
  const named = matching(all, query);
  return [...new Set([...named, ...all.filter(({ detail }) => detail)])];
}

function findCommands(query: string): Choice[] {
  const commands = useCommands.getState().commands.filter(({ title, unlisted }) => title !== TITLE && !unlisted);
  const choices = commands.map(({ title, shortcut, run }) => ({ label: title, shortcut, run }));
  return matching(
    choices.sort((a, b) => a.label.localeCompare(b.label)),
    query,
  );
}

/** A node's exact name comes before any command, so that finding a node called "delete" deletes nothing. */
function findAnything(query: string): Choice[] {
  const nodes = findNodes(query);
  const exact = nodes.filter(({ label }) => label.toLowerCase() === query);
  return [...new Set([...exact, ...findCommands(query), ...nodes])];
}

export function CommandPalette(): ReactNode {
  const open = (): void => pick({ title: TITLE, choices: findAnything });
  useCommand({ title: TITLE, shortcut: 'mod+k', whileTyping: true, run: open });
  useCommand({
    title: 'Find in names and code',
    shortcut: '/',
    run: () => pick({ title: 'Find in names and code', choices: findNodes }),
  });
  return (
    <>
      <IconButton icon={Search} label={TITLE} aria-keyshortcuts="Control+K Meta+K" onClick={open} />
      <Picker />
    </>
  );
}
