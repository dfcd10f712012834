// Camunda's built-in functions on lists.
import { type Builtin, builtin } from "../../feel/builtins/builtin.ts";
import { spend, spendOnList } from "../../feel/limits.ts";
import { type Fault, invalid } from "../../feel/values/fault.ts";
import { groupEqual } from "../../feel/values/identity.ts";
import { type FeelNumber, truncate } from "../../feel/values/number.ts";
import type { List, Value } from "../../feel/values/value.ts";
import { kept, renamed, takingNullAsItem } from "../standard-functions.ts";

function partition(list: List, size: FeelNumber): Value | Fault {
  const length = Math.min(truncate(size), Math.max(1, list.length));
  if (length < 1) return invalid("partition() needs a size of 1 or more");
  spendOnList(list.length);
  spend((32 * list.length) / length);
  return Array.from({ length: Math.ceil(list.length / length) }, (_, at) => list.slice(at * length, (at + 1) * length));
}

/** The standard's function, but for a position beyond either end of the list, which is no error. */
function pastTheEnds(name: string, outside: (list: List, index: number, argument?: Value) => Value): Builtin {
  const [standard] = kept(name);
  const run = (list: List, position: FeelNumber, argument?: Value) => {
    const whole = truncate(position);
    if (Math.abs(whole) <= list.length) return standard.run(list, position, argument);
    spendOnList(list.length + 1);
    return outside(list, whole > 0 ? whole - 1 : list.length + whole, argument);
  };
  return { ...standard, run: run as Builtin["run"] };
}

/** The lists come as several arguments, or as one list of them. */
function joining(name: string): Builtin {
  const { run } = takingNullAsItem(kept(name)[0]);
  const join = (lists: List | null) => run(lists ?? [null]);
  return builtin({ name, parameters: { lists: "list | null" }, spread: "or list", returns: "list", run: join });
}

export function listFunctions(): Builtin[] {
  const sublist = pastTheEnds("sublist", (list, index, length) =>
    list.slice(Math.max(0, index), Math.max(0, index + truncate((length as FeelNumber | null) ?? Infinity))),
  );
  return [
    builtin({
      name: "duplicate values",
      parameters: { list: "list" },
      returns: "list",
      run: (list: List) =>
        groupEqual(list)
          .filter(({ count }) => count > 1)
          .map(({ value }) => value),
    }),
    builtin({
      name: "is empty",
      parameters: { list: "list" },
      returns: "boolean",
      run: (list: List) => list.length === 0,
    }),
    builtin({ name: "partition", parameters: { list: "list", size: "number" }, returns: "list<list>", run: partition }),
    sublist,
    builtin({
      name: "sublist",
      parameters: { list: "list", start: "number", length: "number | null?" },
      returns: "list",
      run: sublist.run,
    }),
    ...kept("append"),
    builtin({
      name: "append",
      parameters: { list: "list", items: "list" },
      returns: "list",
      run: kept("append")[0].run,
    }),
    pastTheEnds("insert before", (list, index, item) => list.toSpliced(Math.max(0, index), 0, item ?? null)),
    pastTheEnds("remove", (list) => list),
    ...["concatenate", "union"].map(joining),
    ...renamed("and", kept("all")),
    ...renamed("or", kept("any")),
  ];
}
