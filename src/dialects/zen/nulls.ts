// Tells one object that reaches a merge by two ways from two equal objects. Zen keeps the nulls of the first, and
// removes those of the second. Values have no identity here, so the nodes that write each null decide it at load.
import type { Node } from "../../feel/syntax/tree.ts";
import { type Data, dataOf, type Field, type Flow, merged } from "./flow.ts";
import { type Calls, constant, junction, NULL_TERM, type Term } from "./terms.ts";
import { NULL } from "./values.ts";

type Path = readonly string[];

/** The paths to the entries that may be null, in an object that an expression writes out. */
export function nullableEntries(node: Node): Path[] {
  if (node.kind !== "context") return [];
  return node.entries.flatMap(({ key, value }): Path[] => {
    if (value.kind === "context") return nullableEntries(value).map((path) => [key, ...path]);
    return value.kind === "literal" && value.value !== null ? [] : [[key]];
  });
}

/** The paths at which a field may put a null into an inner object. */
function nullPaths({ path, value, isSet, nullable = [] }: Field): Path[] {
  const isNullable = path.length > 1 && value.kinds & NULL && isSet !== "unless null";
  return [...(isNullable ? [path] : []), ...nullable.map((inner) => [...path, ...inner])];
}

/** The fields on the way to the data that may write such a null. */
function nullWriters(data: Data): Set<Field> {
  const [parts, writers] = [new Set([data]), new Set<Field>()];
  for (const part of parts) {
    if (part.kind === "merge") parts.add(part.base).add(part.patch);
    if (part.kind === "if") parts.add(part.then).add(part.otherwise);
    if ("fields" in part) for (const field of part.fields ?? []) if (nullPaths(field).length > 0) writers.add(field);
  }
  return writers;
}

/** Merges a node's output into its input, or one branch into another. */
export function mergeData(base: Data, patch: Data, { flow, calls }: { flow: Flow; calls: Calls }): Data {
  const later = nullWriters(patch);
  if (later.size === 0) return merged(base, patch);
  const earlier = nullWriters(base);
  // Written again field by field, one node's nulls would remove themselves. As a whole value, they stay.
  if ([...later].every((field) => earlier.has(field)))
    return merged(base, patch.kind === "fields" ? dataOf(flow.read(patch)) : patch);

  const ownPaths = (writers: Set<Field>, others: Set<Field>): Map<string, Path> =>
    new Map([...writers].flatMap((field) => (others.has(field) ? [] : nullPaths(field))).map((at) => [`${at}`, at]));
  const isNullIn = (data: Data, path: Path): Term[] => [
    calls.call("has field", [flow.read(data, path.slice(0, -1)), constant(path.at(-1)!)]),
    calls.call("is ==", [flow.read(data, path), NULL_TERM]),
  ];
  const ofBase = ownPaths(earlier, later);
  const twice = [...ownPaths(later, earlier)].flatMap(([key, path]) => (ofBase.has(key) ? [path] : []));
  // Each removal is a patch of its own, since one of the paths may lead into another.
  return twice.reduce(
    (result: Data, path) => {
      const isSet = junction("and", [...isNullIn(base, path), ...isNullIn(patch, path)]);
      return merged(result, { kind: "fields", fields: [{ path, value: NULL_TERM, isSet }] });
    },
    merged(base, patch),
  );
}
