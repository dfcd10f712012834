// Built-in functions that search lists and make new ones.

import { checkDepth, meter, spend, spendOnList } from "../limits.ts";
import { equal } from "../values/compare.ts";
import { Fault, invalid } from "../values/fault.ts";
import type { FeelFunction } from "../values/function.ts";
import { distinct } from "../values/identity.ts";
import { indexOfList } from "../values/list-index.ts";
import { type FeelNumber, truncate } from "../values/number.ts";
import { indexAt, noSuchPosition } from "../values/position.ts";
import { describe } from "../values/print.ts";
import { isList, type List, type Value } from "../values/value.ts";
import { extreme } from "./aggregates.ts";
import { builtin } from "./builtin.ts";
import { mergeSort, sortedByKey } from "./sorting.ts";

/** Pays for a copy of the list. */
function copied(list: List, extra = 0): List {
  spendOnList(list.length + extra);
  return list;
}

/** Calls `use` with the index of a position. */
function atPosition(list: List, position: FeelNumber, use: (index: number) => Value | Fault): Value | Fault {
  const index = indexAt(list, position);
  return index >= 0 ? use(index) : noSuchPosition("invalid-argument", list.length, position);
}

function concatenate(lists: List): List | Fault {
  if (lists.includes(null)) return new Fault("null-operand", "cannot join a list and null");
  spendOnList(lists.reduce<number>((length, list) => length + (isList(list) ? list.length : 1), 0));
  const joined: Value[] = [];
  for (const list of lists) for (const item of isList(list) ? list : [list]) joined.push(item);
  return joined;
}

function flattenInto(flat: Value[], list: List, depth: number): Value[] {
  checkDepth(depth);
  spendOnList(list.length);
  for (const item of list) {
    if (isList(item)) flattenInto(flat, item, depth + 1);
    else flat.push(item);
  }
  return flat;
}

/** Runs `use` with a function of two arguments as a predicate. Its first failure becomes the result. */
function withPredicate(
  name: string,
  predicate: FeelFunction,
  use: (test: (a: Value, b: Value) => boolean) => List,
): Value | Fault {
  if (!predicate.takes(2)) return invalid(`the function given to ${name}() must take two arguments`);
  let fault: Fault | undefined;
  const result = use((a, b) => {
    const before = meter.steps;
    const answer = fault ?? predicate.invoke([a, b]);
    // A comparison keeps nothing, so a simple one is charged less than its steps. A million items can then be sorted.
    meter.steps = Math.min(before - 8, meter.steps + 24);
    if (typeof answer === "boolean") return answer;
    fault =
      answer instanceof Fault
        ? answer
        : new Fault(
            answer === null ? "null-operand" : "type-mismatch",
            `the function given to ${name}() must give true or false, but gave ${describe(answer)}`,
          );
    return false;
  });
  return fault ?? result;
}

export const listFunctions = [
  builtin({
    name: "list contains",
    parameters: { list: "list", element: "Any" },
    returns: "boolean",
    example: 'list contains(["DE", "FR"], "FR")',
    run: (list: List, element: Value) => {
      const indexed = indexOfList(list);
      if (indexed) return indexed.has(element);
      const index = list.findIndex((item) => equal(item, element));
      spend(2 * (index < 0 ? list.length : index));
      return index >= 0;
    },
  }),
  builtin({
    name: "index of",
    parameters: { list: "list", match: "Any" },
    returns: "list<number>",
    example: "index of([7, 8, 7], 7)",
    run: (list: List, match: Value) => {
      const indexed = indexOfList(list);
      if (indexed) return copied(indexed.positionsOf(match));
      spend(2 * list.length);
      const positions: number[] = [];
      for (let index = 0; index < list.length; index++) if (equal(list[index], match)) positions.push(index + 1);
      return copied(positions);
    },
  }),
  builtin({
    name: "sublist",
    parameters: { list: "list", "start position": "number", length: "number | null?" },
    returns: "list",
    example: "sublist([4, 5, 6], -2)",
    run: (list: List, position: FeelNumber, length?: FeelNumber | null) => {
      const count = truncate(length ?? list.length);
      if (count < 0) return invalid("the length of a sublist cannot be negative");
      // What follows the last item is the empty list, which ends a recursion over a list.
      if (position === list.length + 1) return [];
      return atPosition(list, position, (index) => copied(list.slice(index, index + count)));
    },
  }),
  builtin({
    name: "append",
    parameters: { list: "list", item: "list" },
    spread: "always",
    returns: "list",
    example: "append([1], 2, 3)",
    run: (list: List, items: List) => copied(list, items.length).concat(items),
  }),
  builtin({
    name: "concatenate",
    parameters: { list: "list" },
    spread: "always",
    returns: "list",
    example: "concatenate([1, 2], [3])",
    run: concatenate,
  }),
  builtin({
    name: "union",
    parameters: { list: "list" },
    spread: "always",
    returns: "list",
    example: "union([1, 2], [2, 3])",
    run: (lists: List) => {
      const joined = concatenate(lists);
      return joined instanceof Fault ? joined : distinct(joined);
    },
  }),
  builtin({
    name: "insert before",
    parameters: { list: "list", position: "number", newItem: "Any" },
    returns: "list",
    example: "insert before([1, 3], 2, 2)",
    run: (list: List, position: FeelNumber, item: Value) =>
      atPosition(list, position, (index) => copied(list, 1).toSpliced(index, 0, item)),
  }),
  builtin({
    name: "remove",
    parameters: { list: "list", position: "number" },
    returns: "list",
    example: "remove([4, 5, 6], 2)",
    run: (list: List, position: FeelNumber) => atPosition(list, position, (index) => copied(list).toSpliced(index, 1)),
  }),
  builtin({
    name: "list replace",
    parameters: { list: "list", position: "number", newItem: "Any" },
    returns: "list",
    example: "list replace([4, 5, 6], -1, 0)",
    run: (list: List, position: FeelNumber, item: Value) =>
      atPosition(list, position, (index) => copied(list).with(index, item)),
  }),
  builtin({
    name: "list replace",
    parameters: { list: "list", match: "function", newItem: "Any" },
    returns: "list",
    example: "list replace([2, 7], function(item, newItem) item < newItem, 5)",
    run: (list: List, match: FeelFunction, newItem: Value) =>
      withPredicate("list replace", match, (test) =>
        copied(list).map((item) => (test(item, newItem) ? newItem : item)),
      ),
  }),
  builtin({
    name: "reverse",
    parameters: { list: "list" },
    returns: "list",
    example: "reverse([1, 2, 3])",
    run: (list: List) => copied(list).toReversed(),
  }),
  builtin({
    name: "distinct values",
    parameters: { list: "list" },
    returns: "list",
    example: "distinct values([1, 2, 1])",
    run: distinct,
  }),
  builtin({
    name: "flatten",
    parameters: { list: "list" },
    returns: "list",
    example: "flatten([[1, [2]], 3])",
    run: (list: List) => copied(flattenInto([], list, 0)),
  }),
  builtin({
    name: "sort",
    parameters: { list: "list", precedes: "function" },
    returns: "list",
    example: "sort([3, 1, 2], function(a, b) a > b)",
    run: (list: List, precedes: FeelFunction) =>
      (precedes.ordering && sortedByKey(list, precedes.ordering)) ??
      withPredicate("sort", precedes, (test) => mergeSort(copied(list), test)),
  }),
  builtin({
    name: "sort",
    parameters: { list: "list" },
    returns: "list",
    example: 'sort(["pear", "fig"])',
    // Where the items have no order, the search for the least says why.
    run: (list: List) => sortedByKey(list) ?? extreme("sort()", list, -1),
  }),
];
