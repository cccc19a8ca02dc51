import { useDraft } from '../state/draft.ts';
import type { Position } from '../state/edits.ts';
import { drawableTypes, leadsOn } from '../state/node-types.ts';
import { NodeIcon } from '../ui/node-icon.tsx';
import { addAt, type Joint, wire } from './actions.ts';
import { matching, pick } from './picker.tsx';
import { refusal } from './wiring.ts';

export function chooseType(position: Position, joint: Joint = {}): void {
  const choices = drawableTypes()
    .filter(({ type, inputs }) => (inputs || !joint.from) && (leadsOn(type) || !joint.to))
    .map((each) => ({
      label: each.title,
      detail: each.summary,
      icon: <NodeIcon type={each.type} />,
      run: () => addAt(each, position, joint),
    }));
  pick({ title: 'Add a node', choices: (query) => matching(choices, query) });
}

export function chooseTarget(from: string): void {
  const file = useDraft.getState().drawn;
  const choices = Object.entries(file.nodes)
    .filter(([to]) => to !== from)
    .map(([to, { type }]) => ({
      label: to,
      detail: refusal(file, { from, to }),
      icon: <NodeIcon type={type} />,
      run: () => wire({ from, to }),
    }));
  pick({ title: `Connect ${from} to`, choices: (query) => matching(choices, query) });
}
