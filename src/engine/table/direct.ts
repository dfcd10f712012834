// The short way through a model that is one table over plain inputs, which many are. It needs no evaluation around it.
// Whatever would bring a diagnostic gives undefined here, and the evaluation then takes the usual way.
import type { Conversion } from "../../dialects/index.ts";
import type { Input } from "../../feel/compile/inputs.ts";
import { type Inputs, Run } from "../../feel/compile/run.ts";
import { type Exactness, type HostValue, toHost } from "../../feel/host/write.ts";
import { Halt } from "../../feel/limits.ts";
import { Fault } from "../../feel/values/fault.ts";
import { type FeelType, findMismatch, plainKinds } from "../../feel/values/type.ts";
import { ANY_KIND, isList, kindBit, kindBits, type Value } from "../../feel/values/value.ts";
import { OTHER_CLASS } from "./classes.ts";
import type { RuleIndex } from "./rule-index.ts";

export type Direct = (inputs: Inputs, exact: Exactness) => HostValue | undefined;

export interface DirectTable {
  index: RuleIndex;
  columns: readonly { input: Input; type: FeelType; conversion?: Conversion }[];
  /** The result for the values that are selected in the index. It may use the run only to report faults. */
  decide(run: Run): Value;
  /** Whether a result that has items is a new list of plain values, which the caller can have as it is. */
  listsAfresh: boolean;
  /** The types that the result must have. */
  types: readonly FeelType[];
}

/** A constraint that is no list of constants may read the clock, and what lies within a structure may hold one. */
function isSelfContained({ constraints, item, fields }: FeelType, depth = 0): boolean {
  const inner = [...(item ? [item] : []), ...(fields ?? []).map(({ type }) => type)];
  return (
    depth < 3 && constraints.every(({ values }) => values) && inner.every((type) => isSelfContained(type, depth + 1))
  );
}

export function directLookup({ index, columns, decide, listsAfresh, types }: DirectTable): Direct | undefined {
  if (![...types, ...columns.flatMap(({ input, type }) => [input.type, type])].every((type) => isSelfContained(type)))
    return undefined;
  const sources = columns.map(({ input, type, conversion }) => {
    const plain = plainKinds(input.type) & (conversion?.plain ?? plainKinds(type));
    const [strings, numbers, booleans] = [kindBits.string, kindBits.number, kindBits.boolean].map(
      (bit) => (plain & bit) !== 0,
    );
    return { input, strings, numbers, booleans };
  });
  const plainResult = types.reduce((kinds, type) => kinds & plainKinds(type), -1);
  const isChecked = plainResult !== ANY_KIND;
  let run = new Run({}, 0);

  function converted(column: number, raw: unknown): Value | undefined {
    if (raw === undefined || (typeof raw === "object" && raw !== null)) return undefined;
    const value = columns[column].input.convert(raw);
    if (value instanceof Fault) return undefined;
    const { type, conversion } = columns[column];
    if (!conversion) return findMismatch(value, type) ? undefined : value;
    const result = value === null ? null : conversion.convert(value, "");
    return result instanceof Fault ? undefined : result;
  }

  function decided(): Value | undefined {
    try {
      return decide(run);
    } catch (error) {
      if (error instanceof Halt) return undefined;
      throw error;
    }
  }

  return (given, exact) => {
    for (let column = 0; column < sources.length; column++) {
      const source = sources[column];
      const raw = source.input.find(given);
      const isPlain =
        typeof raw === "number"
          ? source.numbers && raw - raw === 0
          : typeof raw === "string"
            ? source.strings
            : typeof raw === "boolean" && source.booleans;
      const value = isPlain ? (raw as Value) : converted(column, raw);
      if (value === undefined || index.select(column, value) === OTHER_CLASS) return undefined;
    }
    const result = decided();
    if (result === undefined || run.diagnostics.length > 0) {
      run = new Run({}, 0);
      return undefined;
    }
    if (isChecked && !(kindBit(result) & plainResult) && types.some((type) => findMismatch(result, type)))
      return undefined;
    return listsAfresh && exact !== true && isList(result) && result.length > 0
      ? (result as HostValue[])
      : toHost(result, exact);
  };
}
