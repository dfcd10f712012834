// What hierarchies, flows and networks share: their amounts, their unique names, their links and their loops.

import { counted, didYouMean } from "../../diagnostics/index.ts";
import type { Context } from "../chart.ts";
import { numberOf, withoutNoise } from "../data/numbers.ts";
import { isBlank, labelOf } from "../data/table.ts";
import type { Legend } from "../echarts/legends.ts";
import { quote, refuse } from "../issues.ts";
import { checkLimit } from "../limits.ts";
import type { Row } from "../request.ts";
import { categoryColors } from "../style/brands.ts";
import { safeLabel } from "../style/text.ts";

/** A value that sets a size; NaN where none is given. */
export function amountOf(value: unknown, path: string, request: Context["request"]): number {
  if (isBlank(value)) return Number.NaN;
  const amount = numberOf(value, request);
  if (amount >= 0 && amount <= 1e300) return amount;
  const hint = amount < 0 ? "sizes cannot be negative; a bar chart can show such values" : "give a finite number";
  return refuse("INVALID_DATA", `${quote(value)} cannot be the size of a mark`, path, hint);
}

/** Each key's position. */
export function indexNodes(
  keys: readonly (string | number)[],
  pathOf: (at: number) => string,
  { limits }: Context,
): Map<string, number> {
  const index = new Map<string, number>();
  keys.forEach((key, at) => {
    checkLimit(limits, "characters", String(key).length, pathOf(at));
    if (index.has(String(key)))
      refuse("INVALID_DATA", `the node ${quote(key)} is listed twice`, pathOf(at), "give each node its own name or id");
    index.set(String(key), at);
  });
  return index;
}

/** A node's id is always a string, since ECharts reads a number as an index into the list of nodes. */
export const nodeId = (key: string | number) => (String(key).trim() ? safeLabel(String(key)) : `${key} `);

export interface Link {
  source: number;
  target: number;
  value: number;
  /** Its position in the request. */
  at: number;
}

/** Links between positions in `index`, with repeated pairs summed. */
export function readLinks(
  given: readonly Row[],
  index: Map<string, number>,
  path: string,
  { warn, request }: Context,
): Link[] {
  const links = new Map<number, Link>();
  const repeats: number[] = [];
  for (const [at, link] of given.entries()) {
    const [source, target] = (["source", "target"] as const).map((end) => {
      const key = String(link[end]);
      if (index.has(key)) return index.get(key)!;
      const hint = didYouMean(key, index.keys()) ?? "add it to the nodes, or remove the link";
      return refuse("UNKNOWN_NODE", `a link names ${quote(link[end])}, which is no node`, `${path}/${at}/${end}`, hint);
    });
    const value = amountOf(link.value, `${path}/${at}/value`, request);
    const earlier = links.get(source * index.size + target);
    if (earlier) repeats.push(at);
    else links.set(source * index.size + target, { source, target, value, at });
    if (earlier && !Number.isNaN(value)) earlier.value = withoutNoise((earlier.value || 0) + value);
  }
  if (repeats.length > 0) {
    const { source, target } = given[repeats[0]];
    const others = repeats.length > 1 ? `, as are ${counted(repeats.length - 1, "more repeat")}` : "";
    warn(
      "DUPLICATE_LINK",
      `the link from ${quote(source)} to ${quote(target)} is repeated and summed${others}`,
      `${path}/${repeats[0]}`,
    );
  }
  return [...links.values()];
}

/** Follows `next` from a node that leads into a loop, and gives the loop with its first node again at the end. */
export function loopFrom(start: number, next: (node: number) => number): number[] {
  const trail = new Map<number, number>();
  let node = start;
  for (; !trail.has(node); node = next(node)) trail.set(node, trail.size);
  return [...[...trail.keys()].slice(trail.get(node)), node];
}

export function formatLoop(names: string[]): string {
  return (names.length > 22 ? [...names.slice(0, 20), "…", names[0]] : names).join("→");
}

/** Each node's group and its colour, if any node has one. */
export function groupsOf(nodes: readonly Row[], path: string, { style, warn }: Context) {
  if (nodes.every(({ group }) => group == null)) return undefined;
  const names = nodes.map(({ group }) => labelOf(group));
  const labels = [...new Set(names)];
  const palette = categoryColors(style.categorical, labels.length, warn, path);
  const colorOf = new Map(labels.map((label, at) => [label, palette[at]]));
  const legend = { kind: "swatches", title: "Group", labels, colors: palette } satisfies Legend;
  return { names, colors: names.map((name) => colorOf.get(name)!), legend };
}
