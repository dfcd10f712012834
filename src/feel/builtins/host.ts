// Functions that the host program supplies, as built-ins.
import { RulingError } from "../../diagnostics/index.ts";
import { fromHost } from "../host/read.ts";
import { toHost } from "../host/write.ts";
import { Fault } from "../values/fault.ts";
import type { List } from "../values/value.ts";
import { type Builtin, builtin } from "./builtin.ts";

type Body = (...args: never[]) => unknown;

/** A synchronous function of plain values. With `parameters` it can be called by name, and its arguments are counted. */
export type HostFunction = Body | { parameters: readonly string[]; run: Body };

export function hostFunction(name: string, supplied: HostFunction): Builtin {
  const body = (typeof supplied === "function" ? supplied : supplied?.run) as (...args: unknown[]) => unknown;
  if (typeof body !== "function")
    throw new RulingError("usage", `functions[${JSON.stringify(name)}] is not a function`);
  const call = (args: List) => {
    const plain = args.map((arg) => toHost(arg ?? null));
    let result: unknown;
    try {
      result = body(...plain);
    } catch (error) {
      return new Fault("host-function", `${name}() failed: ${error instanceof Error ? error.message : String(error)}`);
    }
    // Nobody awaits the promise, and its rejection would end the process.
    if (result instanceof Promise) result.catch(() => {});
    const value = fromHost(result, `the result of ${name}()`);
    return value instanceof Fault ? new Fault("host-function", value.message) : value;
  };
  const common = { name, returns: "Any", effect: "impure" } as const;
  if (typeof supplied === "function")
    return builtin({ ...common, parameters: { arguments: "list" }, spread: "always", run: call });
  const parameters = Object.fromEntries(supplied.parameters.map((parameter) => [parameter, "Any"]));
  return builtin({ ...common, parameters, run: (...args: List) => call(args) });
}
