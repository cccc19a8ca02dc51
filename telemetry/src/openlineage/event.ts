/** The parts of an OpenLineage event (spec 2-0-2) that the hub reads. Other fields and facets are let by. */
import { z } from 'zod';
import { HUB_LIMITS } from '../limits.ts';

/** Emitters shape facets in their own ways, and one that cannot be read must not cost the event its run state. */
const facet = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>> | undefined> =>
  z.object(shape).optional().catch(undefined);

const words = z.string().nullish();
const named = { namespace: z.string().min(1).max(300), name: z.string().min(1).max(699) };
const fieldName = z.string().min(1).max(HUB_LIMITS.nameLength);
const statistics = facet({ rowCount: z.number().nullish(), size: z.number().nullish(), bytes: z.number().nullish() });

const transformation = z.object({ type: words, subtype: words, description: words });

const column = z.object({
  inputFields: z.array(z.object({ ...named, field: fieldName, transformations: z.array(transformation).nullish() })),
  transformationType: words,
  transformationDescription: words,
});

const facets = z
  .object({
    columnLineage: facet({ fields: z.record(fieldName, column) }),
    dataQualityAssertions: facet({
      assertions: z.array(z.object({ assertion: z.string().min(1), success: z.boolean(), column: words })),
    }),
    dataQualityMetrics: statistics,
    inputStatistics: statistics,
    outputStatistics: statistics,
  })
  .nullish();

const dataset = z.object({ ...named, facets, inputFacets: facets, outputFacets: facets });
const datasets = z.array(dataset).max(HUB_LIMITS.records).nullish();

const uri = z
  .string()
  .regex(/^[a-z][a-z\d+.-]*:/i, { error: 'It must be a URI, such as https://example.com/emitter.' });

const eventTime = z
  .string()
  .refine((time) => z.iso.datetime({ offset: true }).safeParse(time.toUpperCase()).success && Date.parse(time) >= 0, {
    error: 'It must be a date and time from 1970 on, with its offset from UTC.',
    params: { fix: 'Write it like 2024-01-15T02:00:00Z, or end it with an offset such as +01:00.' },
  });

export const openLineageEvent = z
  .object({
    eventTime,
    producer: uri,
    schemaURL: uri,
    eventType: z.enum(['START', 'RUNNING', 'COMPLETE', 'ABORT', 'FAIL', 'OTHER']).nullish(),
    run: z
      .object({ runId: z.guid(), facets: z.object({ errorMessage: facet({ message: z.string() }) }).nullish() })
      .optional(),
    job: z
      .object({
        ...named,
        facets: z.object({ sql: facet({ query: z.string() }), jobType: facet({ processingType: words }) }).nullish(),
      })
      .optional(),
    dataset: dataset.optional(),
    inputs: datasets,
    outputs: datasets,
  })
  .refine(({ job, run, dataset }) => job ?? (dataset && !run), {
    path: ['job'],
    error: 'An event needs a job, unless it is about a dataset alone.',
    params: { fix: 'Add job: {namespace, name}.' },
  });

export type OpenLineageEvent = z.output<typeof openLineageEvent>;
export type Dataset = z.output<typeof dataset>;
export type Named = Pick<Dataset, 'namespace' | 'name'>;

/** Two namespaces may each have an `orders`. */
export const fullName = ({ namespace, name }: Named): string =>
  `${namespace.replace(/\/$/, '')}/${name.replace(/^\//, '')}`;

export const clipped = (text: string | null | undefined): string | undefined =>
  text?.slice(0, HUB_LIMITS.textLength) || undefined;
