import type { EdgeStatus, Failure } from '@millrace/client';

export const edgeName = ({ from, to }: { from: string; to: string }): string => `${from} → ${to}`;

export const causeOf = ({ detail, line }: Failure): string => (line ? `${detail} (line ${line} of the code)` : detail);

export const failureLines = (heading: string, failure: Failure): string[] => [
  `${heading}: ${causeOf(failure)}`,
  ...(failure.fix ? [`  ${failure.fix}`] : []),
];

/** Why an edge is not flowing, if a failure is why. */
export const troubleLines = (edge: EdgeStatus): string[] =>
  edge.error ? failureLines(`${edgeName(edge)} is ${edge.state}`, edge.error) : [];
