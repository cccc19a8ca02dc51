interface Vertex {
  readonly name: string;
  readonly position: number;
  readonly targets: Vertex[];
  /** How many of its targets the search has followed. */
  followed: number;
  /** Its place on the stack of vertices with no group yet; undefined until it is reached. */
  place?: number;
  /** The lowest place that it can reach; Infinity once it has a group. */
  lowest: number;
}

const byPosition = (left: Vertex, right: Vertex): number => left.position - right.position;

/** Tarjan's search from `root`, on a stack of its own so that a long chain cannot overflow the call stack. */
function* groupsFrom(root: Vertex): Generator<Vertex[]> {
  const ungrouped: Vertex[] = [];
  const path = [root];
  for (let vertex = path.at(-1); vertex; vertex = path.at(-1)) {
    if (vertex.place === undefined) {
      vertex.place = ungrouped.push(vertex) - 1;
      vertex.lowest = vertex.place;
    }
    const target = vertex.targets[vertex.followed];
    if (!target) {
      path.pop();
      if (vertex.lowest < vertex.place) continue;
      const group = ungrouped.splice(vertex.place);
      for (const member of group) member.lowest = Infinity;
      yield group;
    } else if (target.place === undefined) {
      path.push(target);
    } else {
      vertex.lowest = Math.min(vertex.lowest, target.lowest);
      vertex.followed++;
    }
  }
}

/** The strongly connected groups that contain a cycle, self-loops included. Members keep the order of `nodes`. */
export const cyclesOf = (
  nodes: readonly string[],
  edges: readonly { readonly from: string; readonly to: string }[],
): string[][] => {
  const vertices = new Map<string, Vertex>(
    nodes.map((name, position) => [name, { name, position, targets: [], followed: 0, lowest: Infinity }]),
  );
  for (const { from, to } of edges) {
    const target = vertices.get(to);
    if (target) vertices.get(from)?.targets.push(target);
  }
  return [...vertices.values()]
    .flatMap((vertex) => (vertex.place === undefined ? [...groupsFrom(vertex)] : []))
    .filter((group) => group.length > 1 || group.some((vertex) => vertex.targets.includes(vertex)))
    .map((group) => group.sort(byPosition).map(({ name }) => name));
};
