// KIE (Drools, Kogito) and Trisotech, which runs on it: the standard, and aggregates that pass over nulls.
import { type Builtin, builtin, extendLibrary, type Library } from "../feel/builtins/builtin.ts";
import { standardLibrary } from "../feel/builtins/library.ts";
import { spendOnList } from "../feel/limits.ts";
import type { List } from "../feel/values/value.ts";
import type { Dialect } from "./dialect.ts";
import { coerceLeniently, standard } from "./standard.ts";

const aggregates = ["all", "any", "count", "max", "mean", "median", "min", "mode", "stddev", "sum"];

function skippingNulls(name: string): Builtin {
  const [{ run: aggregate, returns }] = standardLibrary.get(name)!;
  const run = (list: List | null) => {
    spendOnList(list?.length ?? 0);
    const items = list?.filter((item) => item !== null) ?? [];
    return name === "sum" && list && items.length === 0 ? 0 : aggregate(items);
  };
  return builtin({ name: `nn ${name}`, parameters: { list: "list | null" }, spread: "or list", returns, run });
}

let library: Library | undefined;

export function trisotech(): Dialect {
  library ??= extendLibrary(standardLibrary, aggregates.map(skippingNulls));
  return { ...standard, name: "trisotech", library };
}

/** KIE checks no result's type unless it is set up to, so its files may hold types that were never right. */
export function kie(): Dialect {
  return { ...trisotech(), name: "kie", coerce: coerceLeniently };
}
