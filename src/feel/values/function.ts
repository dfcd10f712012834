// Functions as values.
import type { Fault } from "./fault.ts";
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
