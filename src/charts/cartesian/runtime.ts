// Trims a parsed Vega dataflow to what a single still picture with a settled layout needs.

interface Operator {
  id: number | string;
  type: string;
  data?: unknown;
  /** The layout that must wait for this operator. */
  parent?: Reference;
  params?: {
    pulse?: Reference;
    mark?: Reference;
    markdef?: { marktype: string; role: string };
    subflow?: { $subflow: Flow };
  };
}
interface Reference {
  $ref: Operator["id"];
}
export interface Flow {
  operators: Operator[];
}

/**
 * Takes out the operators that track redrawing, those that measure marks (only a legend's layout reads the result), and
 * those that then feed nothing. Between them they are a third of the operators, and the costliest for each point.
 */
export function trim(root: Flow): void {
  const flows = [root];
  for (const flow of flows)
    for (const { params } of flow.operators) if (params?.subflow) flows.push(params.subflow.$subflow);
  const all = flows.flatMap(({ operators }) => operators);
  const byId = new Map(all.map((operator) => [operator.id, operator]));
  const isIdle = ({ type, params }: Operator) => {
    const mark = type === "bound" ? byId.get(params!.mark!.$ref)!.params?.markdef : undefined;
    return type === "render" || (mark !== undefined && mark.marktype !== "group" && !mark.role.startsWith("legend"));
  };
  for (const { params } of all) {
    while (params?.pulse && isIdle(byId.get(params.pulse.$ref)!))
      params.pulse = byId.get(params.pulse.$ref)!.params!.pulse;
  }
  const read = new Set(JSON.stringify(root).match(/(?<="\$ref":"?)[\d:]+/g));
  const isUnread = ({ id, type, data }: Operator) => type === "sieve" && !data && !read.has(String(id));
  for (const flow of flows) {
    // A subflow is entered at its first operator.
    const dropped = new Set(flow.operators.slice(1).filter((operator) => isIdle(operator) || isUnread(operator)));
    for (const { parent, params } of dropped) if (parent) byId.get(params!.pulse!.$ref)!.parent = parent;
    flow.operators = flow.operators.filter((operator) => !dropped.has(operator));
  }
}
