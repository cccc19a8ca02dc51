import { bitsOf, isRecord, parseRouteKey } from '@millrace/engine/model';
import type { NodeFile } from '@millrace/engine/wire';
import { CircleCheck, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isWithin, Problems } from '../form/context.tsx';
import { editDrawn } from '../state/draft.ts';
import { type FieldPath, setNodeField } from '../state/edits.ts';
import { useNodeProblems } from '../state/problems.ts';
import { useCanWrite } from '../state/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Input } from '../ui/field.tsx';
import { type NodeProps, useTargets } from './node-form.tsx';
import { addRoute, flipBit, type Routes } from './routes.ts';
import { TargetPicker } from './target-picker.tsx';
import { useBench } from './trials.ts';

export const GRID_FIELDS = ['routes', 'otherwise', 'bitNames'];
const ROWS = 25;
const COLUMNS = 32;

type Router = NodeFile & { routes?: Routes; otherwise?: string[]; bitNames?: string[] };

const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every((each) => typeof each === 'string');

/** Whether it is a router whose fields the grid can show. If not, the general form shows them as they are. */
export const fitsGrid = ({ type, routes = {}, otherwise = [], bitNames = [] }: NodeFile): boolean =>
  type === 'router' && isRecord(routes) && [...Object.values(routes), otherwise, bitNames].every(isTexts);

const Match = (): ReactNode => <CircleCheck role="img" aria-label="Matches the sample" aria-hidden={false} />;

export function RouterGrid({ name, node }: NodeProps): ReactNode {
  const { routes = {}, otherwise = [], bitNames = [] } = node as Router;
  const targets = useTargets(name);
  const problems = useNodeProblems(name).filter((each) => GRID_FIELDS.some((field) => isWithin(each, [field])));
  const [{ tried }] = useBench(name);
  const [rows, setRows] = useState(ROWS);
  const [columns, setColumns] = useState(COLUMNS);
  const [fewestBits, setFewestBits] = useState(2);
  const set = (path: FieldPath, value: unknown, gesture?: string): void =>
    editDrawn((file) => setNodeField(file, name, path, value), gesture);

  const isCurrent = ['code', 'function', 'bits', 'config'].every((field) => tried?.node[field] === node[field]);
  const hex = isCurrent ? tried?.trial.bitmap : undefined;
  const bitmap = hex === undefined ? undefined : BigInt(hex);
  const lit = new Set(bitsOf(bitmap ?? 0n));
  const all = Object.entries(routes).map(([key, chosen]) => {
    const mask = parseRouteKey(key);
    return {
      key,
      chosen,
      mask: mask ?? 0n,
      matches: bitmap !== undefined && mask !== undefined && (bitmap & mask) === mask,
    };
  });
  const fallsThrough = bitmap !== undefined && !all.some(({ matches }) => matches);
  const used = all.reduce((bits, { mask }) => bits | mask, bitmap ?? 0n);
  const conditions = Array.isArray(node.bits) ? node.bits.length : 0;
  const width = Math.max(used.toString(2).length, bitNames.length, conditions || fewestBits);
  const bits = [...Array(Math.min(width, columns)).keys()];

  const nameBit = (bit: number, text: string): void => {
    const names = Array.from({ length: width }, (_, index) => (index === bit ? text : (bitNames[index] ?? '')));
    const named = names.slice(0, names.findLastIndex(Boolean) + 1);
    set(['bitNames'], named.length > 0 ? named : undefined, `${name}.bitNames`);
  };
  const routed = new Set([...Object.values(routes).flat(), ...otherwise]);
  const add = (): void => {
    set(['routes'], addRoute(routes, targets.filter((target) => !routed.has(target)).slice(0, 1)));
    setRows(Math.max(rows, all.length + 1));
  };

  return (
    <fieldset className="form" disabled={!useCanWrite()} aria-label="Routing">
      <div className="row">
        <span className="form-label grow">Routes</span>
        {hex && <Badge tone="success">The sample gives {hex}</Badge>}
      </div>
      <div className="route-grid">
        <table aria-label="Routes">
          <thead>
            <tr>
              <th>Key</th>
              {bits.map((bit) => (
                <th key={bit} className="route-bit" data-lit={lit.has(bit)}>
                  <Input
                    aria-label={`Name of bit ${bit}`}
                    placeholder="Name"
                    title={bitNames[bit]}
                    value={bitNames[bit] ?? ''}
                    onChange={({ target }) => nameBit(bit, target.value)}
                  />
                  Bit {bit}
                  {hex && ` = ${Number(lit.has(bit))}`}
                </th>
              ))}
              <th colSpan={2}>Sends to</th>
            </tr>
          </thead>
          <tbody>
            {[...all.slice(0, rows).entries()].map(([index, { key, chosen, mask, matches }]) => (
              <tr key={index} data-lit={matches}>
                <th scope="row">
                  <span className="row">
                    <code>{key}</code>
                    {matches && <Match />}
                  </span>
                </th>
                {bits.map((bit) => (
                  <td key={bit} className="route-bit">
                    <input
                      type="checkbox"
                      aria-label={`Route ${key} needs ${bitNames[bit] || `bit ${bit}`}`}
                      checked={((mask >> BigInt(bit)) & 1n) === 1n}
                      onChange={() => set(['routes'], flipBit(routes, key, bit))}
                    />
                  </td>
                ))}
                <td>
                  <TargetPicker
                    route={`route ${key}`}
                    chosen={chosen}
                    targets={targets}
                    onChange={(next) => set(['routes', key], next)}
                  />
                </td>
                <td className="route-remove">
                  <IconButton
                    icon={Trash2}
                    label={`Remove route ${key}`}
                    onClick={() => set(['routes', key], undefined)}
                  />
                </td>
              </tr>
            ))}
            <tr data-lit={fallsThrough}>
              <th scope="row" colSpan={bits.length + 1}>
                <span className="row">Otherwise {fallsThrough && <Match />}</span>
              </th>
              <td colSpan={2}>
                <TargetPicker
                  route="otherwise"
                  chosen={otherwise}
                  targets={targets}
                  onChange={(next) => set(['otherwise'], next.length > 0 ? next : undefined)}
                />
              </td>
            </tr>
          </tbody>
        </table>
      </div>
      <Problems problems={problems} />
      {targets.length === 0 && <p className="field-hint">Draw a wire from this router to make a node a target.</p>}
      <div className="row wrapping">
        <Button icon={Plus} onClick={add}>
          Add a route
        </Button>
        {conditions === 0 && (
          <Button icon={Plus} onClick={() => setFewestBits(width + 1)}>
            Add a bit
          </Button>
        )}
        {all.length > rows && <Button onClick={() => setRows(rows * 2)}>Show more routes</Button>}
        {width > columns && <Button onClick={() => setColumns(columns * 2)}>Show more bits</Button>}
      </div>
    </fieldset>
  );
}
