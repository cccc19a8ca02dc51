import type { HubRecord, RuleResult } from '@millrace/engine';
import { HUB_LIMITS } from '../limits.ts';
import { type Dataset, fullName, type OpenLineageEvent } from './event.ts';

export interface Origin {
  readonly environment: string;
  readonly pipeline: string;
  readonly runId: string;
  readonly timestamp: number;
}

/** Emitters repeat a facet from event to event, so a record's id is what it says, without its time. */
const idOf = (data: object): string => JSON.stringify({ ...data, timestamp: undefined });

function qualityOf(dataset: Dataset, origin: Origin): HubRecord[] {
  const { facets, inputFacets, outputFacets } = dataset;
  const assertions = { ...facets, ...outputFacets, ...inputFacets }.dataQualityAssertions?.assertions ?? [];
  if (assertions.length === 0) return [];
  const rules = assertions.map(({ assertion, column, success }): Omit<RuleResult, 'score'> => {
    const name = (column ? `${assertion}(${column})` : assertion).slice(0, HUB_LIMITS.nameLength);
    return { name, passed: Number(success), failed: Number(!success) };
  });
  const passed = rules.filter((rule) => rule.passed).length;
  const listed = rules.sort((left, right) => right.failed - left.failed).slice(0, HUB_LIMITS.rules);
  const data = { ...origin, dataset: fullName(dataset), total: rules.length, passed, rules: listed };
  return [{ type: 'quality', id: idOf(data), data }];
}

function metricsOf(dataset: Dataset, verb: 'read' | 'written', origin: Origin, streams: boolean): HubRecord[] {
  const { inputFacets, outputFacets } = dataset;
  const counts = outputFacets?.outputStatistics ?? inputFacets?.inputStatistics ?? inputFacets?.dataQualityMetrics;
  const measures = [
    [`records.${verb}`, counts?.rowCount, 'COUNT'],
    [`bytes.${verb}`, counts?.size ?? counts?.bytes, 'BYTES'],
  ] as const;
  return measures.flatMap(([name, value, unit]): HubRecord[] => {
    if (typeof value !== 'number') return [];
    const mode = streams ? ('STREAMING' as const) : ('BATCH' as const);
    const data = { ...origin, dataset: fullName(dataset), provider: 'openlineage', mode, name, value, unit };
    return [{ type: 'metric', id: streams ? JSON.stringify(data) : idOf(data), data }];
  });
}

/** The quality results and metrics in an event's facets. */
export function measuresOf({ job, inputs, outputs }: OpenLineageEvent, origin: Origin): HubRecord[] {
  const streams = job?.facets?.jobType?.processingType === 'STREAMING';
  return [
    ...(inputs ?? []).flatMap((dataset) => metricsOf(dataset, 'read', origin, streams)),
    ...(outputs ?? []).flatMap((dataset) => metricsOf(dataset, 'written', origin, streams)),
    ...[...(inputs ?? []), ...(outputs ?? [])].flatMap((dataset) => qualityOf(dataset, origin)),
  ];
}
