// The object of names and values that a caller passes.
import { RulingError } from "../../diagnostics/index.ts";

export type Inputs = Readonly<Record<string, unknown>>;

export function checkInputs(inputs: unknown): Inputs {
  if (typeof inputs === "object" && inputs !== null && !Array.isArray(inputs)) {
    return inputs instanceof Map ? Object.fromEntries(inputs) : (inputs as Inputs);
  }
  throw new RulingError("usage", "the inputs must be an object of names and values");
}

/** What the first of the ways leads to that leads anywhere. Each way is a list of keys. */
export function findByKeys(inputs: Inputs, ways: readonly (readonly string[])[]): unknown {
  const entryOf = (holder: unknown, key: string): unknown =>
    typeof holder === "object" && holder !== null && Object.hasOwn(holder, key) ? (holder as Inputs)[key] : undefined;
  return ways.map((keys) => keys.reduce(entryOf, inputs)).find((raw) => raw !== undefined);
}
