// The built-in functions of Drools: aggregates that pass over nulls, and its forms of the standard's.
import { type Builtin, builtin, extendLibrary, type Library } from "../../feel/builtins/builtin.ts";
import { standardLibrary } from "../../feel/builtins/library.ts";
import { spendOnList } from "../../feel/limits.ts";
import { Fault, invalid } from "../../feel/values/fault.ts";
import { toText } from "../../feel/values/print.ts";
import type { List, Value } from "../../feel/values/value.ts";
import { type Notation, print } from "../notation.ts";
import { kept, takingNullAsItem } from "../standard-functions.ts";

const aggregates = ["all", "any", "count", "max", "mean", "median", "min", "mode", "stddev", "sum"];

function skippingNulls(name: string): Builtin {
  const [{ run: aggregate, returns }] = kept(name);
  const run = (list: List | null) => {
    spendOnList(list?.length ?? 0);
    const items = list?.filter((item) => item !== null) ?? [];
    if (items.length > 0) return aggregate(items);
    return name === "mode" ? null : name === "sum" && list ? 0 : aggregate(items);
  };
  return builtin({ name: `nn ${name}`, parameters: { list: "list | null" }, spread: "or list", returns, run });
}

/** An empty list fails the decision, where the standard has a plain null. */
function needingItems(standard: Builtin): Builtin {
  const run: Builtin["run"] = (list) => {
    const result = standard.run(list);
    return result instanceof Fault && result.code === "empty-list" ? invalid(result.message, result.hint) : result;
  };
  return { ...standard, run };
}

function takingNull(name: string): Builtin {
  const [{ run: aggregate, returns }] = kept(name);
  const run = (list: List | null) => list && aggregate(list);
  return builtin({ name, parameters: { list: "list | null" }, spread: "or list", returns, run });
}

const spaced: Notation = { separator: ", ", key: (key) => `${key} : `, scalar: toText, padding: " " };

let withAggregates: Library | undefined;
let whole: Library | undefined;

/** The standard's functions, and the aggregates that pass over nulls. */
export function trisotechLibrary(): Library {
  withAggregates ??= extendLibrary(standardLibrary, aggregates.map(skippingNulls));
  return withAggregates;
}

export function kieLibrary(): Library {
  whole ??= extendLibrary(trisotechLibrary(), [
    ...["max", "mean", "min", "product", "stddev"].flatMap(kept).map(needingItems),
    ...["all", "any"].map(takingNull),
    takingNullAsItem(kept("union")[0]),
    { ...kept("string")[0], run: (from) => (from === null ? null : print(from as Value, spaced)) },
  ]);
  return whole;
}
