// Calls a built-in: chooses the signature, converts the arguments, and records an impure result.
import { currentEffects } from "../effects.ts";
import { spend } from "../limits.ts";
import { Fault } from "../values/fault.ts";
import { argumentOrder, takes, wrongArguments } from "../values/function.ts";
import { quote, toLiteral } from "../values/print.ts";
import { coerce, explain, findMismatch } from "../values/type.ts";
import { isList, kindBit, type Value } from "../values/value.ts";
import type { Builtin } from "./builtin.ts";

/** The signatures that a call fits, and its arguments by position. */
export function arrange<Argument>(
  signatures: readonly Builtin[],
  args: readonly Argument[],
  names: readonly string[] | undefined,
  absent: Argument,
): { signatures: Builtin[]; args: readonly Argument[] } | Fault {
  if (!names) {
    const least = ({ parameters, spread, effect }: Builtin): number =>
      parameters.length - Number(spread === "always" && effect === "impure");
    const fitting = signatures.filter((each) => (each.spread ? args.length >= least(each) : takes(each, args.length)));
    if (fitting.length > 0) return { signatures: fitting, args };
  }
  for (const signature of names ? signatures : []) {
    const order = argumentOrder(signature, names!);
    const { parameters } = signature;
    if (!order?.every((position, index) => position >= 0 || parameters[index].optional || parameters[index].nullable))
      continue;
    const count = order.findLastIndex((position, index) => position >= 0 || !parameters[index].optional) + 1;
    return {
      signatures: [signature],
      args: order.slice(0, count).map((position) => (position < 0 ? absent : args[position])),
    };
  }
  return wrongArguments(signatures[0].name, signatures, args.length, names);
}

/** The arguments as the body wants them, or why they do not fit. */
function converted({ name, parameters, spread, strict }: Builtin, given: readonly Value[]): Value[] | Fault {
  const last = parameters.length - 1;
  const isWhole = !spread || (spread === "or list" && given.length === 1 && (given[0] === null || isList(given[0])));
  const args = isWhole ? given.slice() : [...given.slice(0, last), given.slice(last)];
  for (let index = 0; index < args.length; index++) {
    const { type, nullable, name: parameter } = parameters[index];
    if (args[index] === null ? nullable : !findMismatch(args[index], type)) continue;
    const subject = `the argument ${quote(parameter)} of ${name}()`;
    if (args[index] === null) return new Fault("null-operand", `${subject} is null`);
    if (strict) return new Fault("type-mismatch", explain(findMismatch(args[index], type)!, subject));
    const value = coerce(args[index], type, subject);
    if (value instanceof Fault) return value;
    if (value === null && !nullable) return new Fault("null-operand", `${subject} is a list that holds only null`);
    args[index] = value;
  }
  return args;
}

/** `place` says where the call stands, for the journal of impure calls. */
export function callBuiltin(
  signatures: readonly Builtin[],
  given: readonly Value[],
  place?: () => string,
): Value | Fault {
  spend(12);
  // A signature that fits as it is goes before one that needs a conversion.
  const exact =
    signatures.length > 1 &&
    signatures.find(({ parameters }) => given.every((arg, at) => kindBit(arg) & parameters[at]?.type.kinds));
  let fault: Fault | undefined;
  for (const signature of exact ? [exact] : signatures) {
    const args = converted(signature, given);
    if (args instanceof Fault) fault ??= args;
    else if (signature.effect === "clock") return signature.run(currentEffects().now);
    else return signature.effect ? recorded(signature, args, place) : signature.run(...args);
  }
  return fault!;
}

/** What it costs to record a call. It is paid with no record too, so that a record changes no answer. */
const IMPURE_STEPS = 600;

/** An impure call runs once; a later pass or a replay gets the same result. */
function recorded(signature: Builtin, args: Value[], place?: () => string): Value | Fault {
  const effects = currentEffects();
  const { journal } = effects;
  spend(IMPURE_STEPS);
  effects.calls++;
  if (!journal) return signature.run(...args);
  const key = `${signature.name}${toLiteral(args)} in ${place?.()}`;
  if (!journal.has(key)) journal.set(key, { results: [], used: 0 });
  const recording = journal.get(key)!;
  if (recording.used === recording.results.length) recording.results.push(signature.run(...args));
  return recording.results[recording.used++];
}
