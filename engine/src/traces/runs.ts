import { trackingId } from '../runtime/ids.ts';

/** Offsets in the order they were met, repeats included: a first offset, how many follow on from it, and so on. */
export type Runs = number[];

/** Tracking ids, in order. */
export type IdRuns = [origin: string, runs: Runs][];

export function addOffset(runs: Runs, offset: number): void {
  const last = runs.length - 1;
  if (last > 0 && (runs[last - 1] as number) + (runs[last] as number) === offset) (runs[last] as number)++;
  else runs.push(offset, 1);
}

export function timesIn(runs: Runs | undefined, offset: number): number {
  let times = 0;
  for (let index = 0; runs && index < runs.length; index += 2) {
    const beyond = offset - (runs[index] as number);
    if (beyond >= 0 && beyond < (runs[index + 1] as number)) times++;
  }
  return times;
}

export function splitId(id: string): [origin: string, offset: number] {
  const dash = id.lastIndexOf('-');
  return [id.slice(0, dash), Number(id.slice(dash + 1))];
}

export function addId(ids: IdRuns, id: string): void {
  const [origin, offset] = splitId(id);
  const last = ids.at(-1);
  if (last?.[0] === origin) addOffset(last[1], offset);
  else ids.push([origin, [offset, 1]]);
}

export function* idsIn(ids: IdRuns): Generator<string> {
  for (const [origin, runs] of ids) {
    for (let index = 0; index < runs.length; index += 2) {
      const [first = 0, count = 0] = runs.slice(index, index + 2);
      for (let offset = first; offset < first + count; offset++) yield trackingId(origin, offset);
    }
  }
}
