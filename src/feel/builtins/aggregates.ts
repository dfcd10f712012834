// Built-in functions that reduce a list to one value.
import { spend } from "../limits.ts";
import { compare, incomparable } from "../values/compare.ts";
import { Fault, invalid } from "../values/fault.ts";
import { groupEqual } from "../values/identity.ts";
import { add, divide, type FeelNumber, isNumber, multiply, subtract, transcendental } from "../values/number.ts";
import { describe } from "../values/print.ts";
import type { List, Value } from "../values/value.ts";
import { type Builtin, builtin } from "./builtin.ts";
import { sortedByKey } from "./sorting.ts";

type Outcome = FeelNumber | Fault;

function unfitItem(name: string, wanted: string, list: List, index: number): Fault {
  const code = list[index] === null ? "null-operand" : "type-mismatch";
  return new Fault(code, `${name} needs ${wanted}, but item ${index + 1} is ${describe(list[index])}`);
}

export function asNumbers(name: string, list: List): readonly FeelNumber[] | Fault {
  spend(6 * list.length);
  const unfit = list.findIndex((item) => !isNumber(item));
  return unfit < 0 ? (list as readonly FeelNumber[]) : unfitItem(name, "numbers", list, unfit);
}

function fold(numbers: readonly FeelNumber[], combine: (a: FeelNumber, b: FeelNumber) => Outcome): Outcome {
  let total: Outcome = numbers[0];
  for (let index = 1; index < numbers.length && !(total instanceof Fault); index++)
    total = combine(total, numbers[index]);
  return total;
}

const then = (outcome: Outcome, next: (value: FeelNumber) => Outcome): Outcome =>
  outcome instanceof Fault ? outcome : next(outcome);

export const sum = (numbers: readonly FeelNumber[]): Outcome => fold(numbers, add);
const mean = (numbers: readonly FeelNumber[]): Outcome => then(sum(numbers), (total) => divide(total, numbers.length));

const sorted = (numbers: List): readonly FeelNumber[] => sortedByKey(numbers) as readonly FeelNumber[];

function standardDeviation(numbers: readonly FeelNumber[]): Outcome {
  if (numbers.length < 2) return invalid("stddev() needs at least two numbers");
  spend(50 * numbers.length);
  return then(mean(numbers), (centre) => {
    const squared = (number: FeelNumber): Outcome => then(subtract(number, centre), (gap) => multiply(gap, gap));
    const squares = fold([0, ...numbers], (total, number) => then(squared(number), (square) => add(total, square)));
    return then(squares, (total) =>
      then(divide(total, numbers.length - 1), (variance) => transcendental("sqrt", variance)),
    );
  });
}

/** The least item for a sign of -1, the greatest for 1. */
export function extreme(name: string, list: List, sign: 1 | -1): Value | Fault {
  spend(4 * list.length);
  let best = list[0];
  for (let index = 0; index < list.length; index++) {
    const item = list[index];
    const order = compare(item, best);
    if (Number.isNaN(order))
      return item === null || index === 0
        ? unfitItem(name, "values that have an order", list, index)
        : incomparable(item, best);
    if (order * sign > 0) best = item;
  }
  return best;
}

/** The standard defines these as null for an empty list; that is no fault, but worth a word. */
function aggregate(
  name: string,
  returns: string,
  example: string,
  run: (list: List) => Value | Fault,
  empty?: Value,
): Builtin {
  const ofNothing = empty ?? new Fault("empty-list", `${name}() of an empty list is null`);
  return builtin({
    name,
    parameters: { list: "list" },
    spread: "or list",
    returns,
    example: `${name}(${example})`,
    run: (list: List) => (list.length === 0 ? ofNothing : run(list)),
  });
}

function ofNumbers(name: string, run: (numbers: readonly FeelNumber[]) => Value | Fault, empty?: Value): Builtin {
  const label = `${name}()`;
  const checked = (list: List): Value | Fault => {
    const numbers = asNumbers(label, list);
    return numbers instanceof Fault ? numbers : run(numbers);
  };
  return aggregate(name, empty ? "list<number>" : "number", "[2, 2, 5, 11]", checked, empty);
}

function logical(name: string, decisive: boolean): Builtin {
  const run = (list: List): Value | Fault => {
    spend(2 * list.length);
    if (list.includes(decisive)) return decisive;
    const unfit = list.findIndex((item) => item !== !decisive && item !== null);
    return unfit >= 0 ? unfitItem(`${name}()`, "booleans", list, unfit) : list.includes(null) ? null : !decisive;
  };
  return aggregate(name, "boolean", "[true, false]", run, !decisive);
}

export const aggregateFunctions = [
  builtin({
    name: "count",
    parameters: { list: "list" },
    returns: "number",
    example: 'count(["a", "b"])',
    run: (list: List) => list.length,
  }),
  aggregate("min", "Any", "4, 2, 9", (list) => extreme("min()", list, -1)),
  aggregate("max", "Any", '["ant", "bee"]', (list) => extreme("max()", list, 1)),
  ofNumbers("sum", sum),
  ofNumbers("product", (numbers) => fold(numbers, multiply)),
  ofNumbers("mean", mean),
  ofNumbers("median", (numbers) => mean(sorted(numbers).slice((numbers.length - 1) >> 1, (numbers.length >> 1) + 1))),
  ofNumbers("stddev", standardDeviation),
  ofNumbers(
    "mode",
    (numbers) => {
      const groups = groupEqual(numbers);
      const most = groups.reduce((count, group) => Math.max(count, group.count), 0);
      return sorted(groups.filter(({ count }) => count === most).map(({ value }) => value));
    },
    [],
  ),
  logical("all", false),
  logical("any", true),
  builtin({
    name: "not",
    parameters: { negand: "boolean | null" },
    returns: "boolean",
    example: "not(1 > 2)",
    run: (negand: boolean | null) => (negand === null ? null : !negand),
  }),
];
