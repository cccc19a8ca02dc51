import type { Lineage as Answer, LineageEdge } from '@millrace/engine/wire';
import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { SectionHeader } from '../../settings/section-header.tsx';
import { client } from '../../state/session.ts';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { useLoad } from '../../ui/use-load.ts';
import { ChoiceFilter, FilterBar, TextFilter } from '../filters.tsx';
import { type Filters, usePlace } from '../location.ts';
import { EdgeTable } from './edge-table.tsx';
import { Graph } from './graph.tsx';
import './lineage.css';

type Found = Omit<Answer, 'datasets'>;

const DIRECTIONS = [
  ['', 'Both ways'],
  ['backward', 'Backward, to sources'],
  ['forward', 'Forward, to uses'],
] as const;

async function follow(tenant: string, { dataset, field, direction }: Filters): Promise<Found> {
  const { hub } = client.tenant(tenant);
  if (!dataset) {
    const { items, next } = await hub.listLineageEdges({ limit: 1000 });
    return { edges: items, truncated: next ? true : undefined };
  }
  const ways = (['backward', 'forward'] as const).filter((way) => way === (direction ?? way));
  const answers = await Promise.all(ways.map((way) => hub.queryLineage({ dataset, field, direction: way })));
  // Nearest first in either direction, and once each, since both directions go round a cycle.
  const ranked = answers.flatMap(({ edges }) => [...edges.entries()]).sort(([one], [other]) => one - other);
  const edges = new Map(ranked.map(([, edge]) => [JSON.stringify(edge), edge]));
  return { edges: [...edges.values()], truncated: answers.find(({ truncated }) => truncated)?.truncated };
}

const fieldsOf = (dataset: string | undefined, edges: readonly LineageEdge[]): string[] =>
  edges.flatMap((edge) =>
    (['source', 'destination'] as const).flatMap((end) =>
      edge[end] === dataset ? edge.fields.map((field) => field[end]) : [],
    ),
  );

export default function Lineage({ tenant }: { tenant: string }): ReactNode {
  const { filters } = usePlace();
  const known = useLoad(() => follow(tenant, {}), [tenant]);
  const followed = useLoad<Found>(
    async () => (filters.dataset ? follow(tenant, filters) : { edges: [] }),
    [tenant, filters],
  );
  const all = [...(followed.data?.edges ?? []), ...(known.data?.edges ?? [])];
  const empty = filters.dataset ? (
    <Empty icon={Waypoints} title="Nothing leads this way">
      Check the dataset and the field, or try the other direction.
    </Empty>
  ) : (
    <Empty icon={Waypoints} title="No lineage yet">
      Networks record it from their connectors and map nodes. Other pipelines report it through the API or OpenLineage.
    </Empty>
  );
  return (
    <>
      <SectionHeader title="Lineage">
        Where data comes from, and where it goes. Choose a dataset or a field to follow it.
      </SectionHeader>
      <FilterBar>
        <TextFilter
          name="dataset"
          label="Dataset"
          suggestions={all.flatMap(({ source, destination }) => [source, destination])}
        />
        {filters.dataset && (
          <>
            <TextFilter name="field" label="Field" suggestions={fieldsOf(filters.dataset, all)} />
            <ChoiceFilter name="direction" label="Direction" choices={DIRECTIONS} />
          </>
        )}
      </FilterBar>
      <Loaded load={filters.dataset ? followed : known}>
        {({ edges, truncated }) =>
          edges.length === 0 ? (
            empty
          ) : (
            <>
              {truncated && <Notice tone="warning">There is more lineage than one answer holds.</Notice>}
              <Graph tenant={tenant} edges={edges} />
              <EdgeTable tenant={tenant} edges={edges} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
