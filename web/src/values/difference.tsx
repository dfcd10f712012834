// An old answer beside a new one. Of structures, only the entries that differ are shown.
import "../styles/values.css";
import { ArrowRight } from "lucide-react";
import { type HostValue, stringifyJson } from "ruling";
import { brief, isStructure } from "./brief.ts";

/** Two long lists may differ only near their ends. */
const MAX_LENGTH = 1000;

interface Pair {
  path: string[];
  before: HostValue;
  after: HostValue;
}

export function differences({ path, before, after }: Pair): Pair[] {
  if (!isStructure(before) || !isStructure(after))
    return stringifyJson(before) === stringifyJson(after) ? [] : [{ path, before, after }];
  const [old, next] = [before, after].map((side) => new Map(Object.entries(side)));
  return [...new Set([...old.keys(), ...next.keys()])].flatMap((name) =>
    differences({ path: [...path, name], before: old.get(name) ?? null, after: next.get(name) ?? null }),
  );
}

export function Difference(pair: Pair) {
  const found = differences(pair);
  return (found.length > 0 ? found : [pair]).map(({ path, before, after }) => (
    <div key={JSON.stringify(path)} className="before-after">
      {path.length > 0 && <span className="soft">{path.join(".")}</span>}
      <del>{brief(before, MAX_LENGTH)}</del>
      <ArrowRight size={13} role="img" aria-label="becomes" />
      <ins>{brief(after, MAX_LENGTH)}</ins>
    </div>
  ));
}
