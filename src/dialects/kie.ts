// KIE (Drools, Kogito) and Trisotech, which runs on it: the standard, and aggregates that pass over nulls.
import { type Builtin, extendLibrary, type Library } from "../feel/builtins/builtin.ts";
import { standardLibrary } from "../feel/builtins/library.ts";
import { spendOnList } from "../feel/limits.ts";
import type { List } from "../feel/values/value.ts";
import type { Dialect } from "./dialect.ts";
import { standard } from "./standard.ts";

const aggregates = ["all", "any", "count", "max", "mean", "median", "min", "mode", "stddev", "sum"];

function skippingNulls(name: string): Builtin {
  const [aggregate] = standardLibrary.get(name)!;
  const run = (list: List) => {
    spendOnList(list.length);
    return aggregate.run(list.filter((item) => item !== null));
  };
  return { ...aggregate, name: `nn ${name}`, spread: "or list", run: run as Builtin["run"] };
}

let library: Library | undefined;

export function kie(): Dialect {
  library ??= extendLibrary(standardLibrary, aggregates.map(skippingNulls));
  return { ...standard, name: "kie", library };
}
