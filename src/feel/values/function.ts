// Functions as values.
import { didYouMean } from "../../diagnostics/index.ts";
import { Fault } from "./fault.ts";
import type { FeelType } from "./type.ts";
import { kindBits, type Value } from "./value.ts";

export interface Parameter {
  name: string;
  type: FeelType;
  /** May be left out of a call by position. */
  optional: boolean;
}

export interface Signature {
  parameters: readonly Parameter[];
}

/** Arguments go by position, or by name where `names` is given. The callee may keep and change the array. */
export type Invoke = (args: Value[], names?: readonly string[]) => Value | Fault;

/** What a function such as `function(a, b) a.price < b.price` orders by. */
export interface Ordering {
  path: readonly string[];
  descending: boolean;
}

export class FeelFunction {
  declare readonly name: string;
  declare readonly signatures: readonly Signature[];
  declare readonly invoke: Invoke;
  declare readonly ordering: Ordering | undefined;

  constructor(name: string, signatures: readonly Signature[], invoke: Invoke, ordering?: Ordering) {
    this.name = name;
    this.signatures = signatures;
    this.invoke = invoke;
    this.ordering = ordering;
  }

  get bit(): number {
    return kindBits.function;
  }

  takes(count: number): boolean {
    return this.signatures.some((signature) => takes(signature, count));
  }
}

export function takes({ parameters }: Signature, count: number): boolean {
  return (
    count === parameters.length || (count < parameters.length && parameters.slice(count).every((each) => each.optional))
  );
}

export function wrongArguments(
  name: string,
  signatures: readonly Signature[],
  count: number,
  names?: readonly string[],
): Fault {
  const known = signatures.flatMap(({ parameters }) => parameters.map((parameter) => parameter.name));
  const forms = signatures.map(
    ({ parameters }) => `(${parameters.map((each) => each.name + (each.optional ? "?" : "")).join(", ")})`,
  );
  const takes = `it takes ${[...new Set(forms)].join(" or ")}`;
  const unknown = names?.find((each) => !known.includes(each));
  if (unknown !== undefined) {
    return new Fault(
      "wrong-arguments",
      `${name}() has no parameter ${JSON.stringify(unknown)}`,
      didYouMean(unknown, known) ?? takes,
    );
  }
  const given = names ? `the arguments (${names.join(", ")})` : `${count} argument${count === 1 ? "" : "s"}`;
  return new Fault("wrong-arguments", `${name}() cannot be called with ${given}`, takes);
}

/** For each parameter, the position of its argument among the names, or -1. Undefined where a name is unknown or repeated. */
export function argumentOrder({ parameters }: Signature, names: readonly string[]): number[] | undefined {
  const positions = new Map(names.map((name, position) => [name, position]));
  const order = parameters.map(({ name }) => positions.get(name) ?? -1);
  return order.filter((position) => position >= 0).length === names.length ? order : undefined;
}
