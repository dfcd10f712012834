// Types: whether a value conforms to one, and the conversions that FEEL makes where it does not.
import { checkDepth, spend } from "../limits.ts";
import { Context } from "./context.ts";
import { Fault } from "./fault.ts";
import { FeelFunction } from "./function.ts";
import { textHint } from "./hints.ts";
import { describe, toLiteral } from "./print.ts";
import { Range } from "./range.ts";
import { FeelDate, FeelDateTime, MIDNIGHT_UTC } from "./temporal.ts";
import { ANY_KIND, isList, type Kind, kindBit, kindBits, TEMPORAL_KINDS, type Value } from "./value.ts";

/** Allowed values, or a type constraint. */
export interface Constraint {
  /** The unary tests, as written. */
  text: string;
  /** The values and ranges that the tests name, where all are constant; with `negated`, those that they forbid. */
  values: readonly Value[] | undefined;
  negated: boolean;
  /** Whether it calls `today()` or another function whose result may change. */
  readsClock?: boolean;
  /** Whether it calls one, such as the host's, that must not be called more often than the model says. */
  isImpure?: boolean;
  allows: (value: Value) => boolean;
}

export interface FeelType {
  name: string;
  /** The kinds of value that may conform, as a mask of `kindBits`. Null conforms to every type. */
  kinds: number;
  /** The type of a list's items or of a range's ends. */
  item: FeelType | undefined;
  fields: readonly { name: string; type: FeelType; optional?: boolean }[] | undefined;
  /** The parameters and result of a function. */
  signature: { parameters: readonly FeelType[]; result: FeelType } | undefined;
  constraints: readonly Constraint[];
  /** Whether the kind alone decides. */
  simple: boolean;
  /** Set on `integer` and its kin. They take any number, but say that whole ones are meant. */
  isWhole?: boolean;
}

export function defineType(name: string, kinds: number, parts: Partial<FeelType> = {}): FeelType {
  const { item, fields, signature, constraints = [], isWhole } = parts;
  const simple = !item && !fields && !signature && constraints.length === 0;
  return { name, kinds, item, fields, signature, constraints, simple, isWhole };
}

export function constrained(type: FeelType, constraint: Constraint | undefined): FeelType {
  return constraint
    ? defineType(type.name, type.kinds, { ...type, constraints: [...type.constraints, constraint] })
    : type;
}

/** The kinds of value that have the type with no conversion and no further check. */
export function plainKinds({ simple, kinds }: FeelType): number {
  return (simple ? kinds : 0) | kindBits.null;
}

/** The type and all the types within it. Types may hold themselves, so each is listed once. */
export function typesIn(type: FeelType): FeelType[] {
  const types = new Set([type]);
  for (const { item, fields = [], signature } of types) {
    const inner = [item, ...fields.map((field) => field.type), ...(signature?.parameters ?? []), signature?.result];
    for (const each of inner) if (each) types.add(each);
  }
  return [...types];
}

/** Whether what a type allows depends on the clock. */
export const readsClock = (type: FeelType): boolean =>
  !type.simple && typesIn(type).some(({ constraints }) => constraints.some((each) => each.readsClock));

export const anyType = defineType("Any", ANY_KIND);

export function listType(item: FeelType): FeelType {
  return defineType(`list<${item.name}>`, kindBits.list, { item: item === anyType ? undefined : item });
}

const kindTypes = new Map<string, FeelType>(
  Object.entries(kindBits).map(([name, bit]) => [name, defineType(name, bit)]),
);

const DURATIONS = kindBits["days and time duration"] | kindBits["years and months duration"];

/** DMN's XML spellings, and those of XML Schema that tools write. */
const aliases: Record<string, Kind> = {
  Null: "null",
  dateTime: "date and time",
  dayTimeDuration: "days and time duration",
  yearMonthDuration: "years and months duration",
};

const namedTypes = new Map<string, FeelType>([
  ...kindTypes,
  ...Object.entries(aliases).map(([alias, kind]) => [alias, kindTypes.get(kind)!] as const),
  ["Any", anyType],
  ["any", anyType],
  ["duration", defineType("duration", DURATIONS)],
]);

export const builtinTypes: ReadonlyMap<string, FeelType> = namedTypes;

/** What is wrong with a value: the part at fault, the way to it, and the type or constraint that it fails. */
export interface Mismatch {
  value: Value;
  type: FeelType;
  path: string;
  constraint?: Constraint;
  missingField?: string;
}

export function failedConstraint(value: Value, { constraints }: FeelType): Constraint | undefined {
  for (let index = 0; index < constraints.length; index++)
    if (!constraints[index].allows(value)) return constraints[index];
  return undefined;
}

/** `instance of` asks for the structure alone, and passes `withConstraints` as false. */
export function findMismatch(value: Value, type: FeelType, withConstraints = true, depth = 0): Mismatch | undefined {
  if (value === null) return undefined;
  if ((kindBit(value) & type.kinds) === 0) return { value, type, path: "" };
  if (type.simple) return undefined;
  checkDepth(depth);
  const { item, fields, signature } = type;
  if (item && isList(value)) {
    spend(2 * value.length + 4);
    for (let index = 0; index < value.length; index++) {
      const inner = findMismatch(value[index], item, withConstraints, depth + 1);
      if (inner) return { ...inner, path: `[${index + 1}]${inner.path}` };
    }
  } else if (fields && value instanceof Context) {
    spend(4 * fields.length + 4);
    const { keys } = value.shape;
    for (let index = 0; index < fields.length; index++) {
      const { name, type: fieldType, optional } = fields[index];
      const field = keys[index] === name ? value.values[index] : value.get(name);
      if (field === undefined && optional) continue;
      if (field === undefined) return { value, type, path: "", missingField: name };
      const inner = findMismatch(field, fieldType, withConstraints, depth + 1);
      if (inner) return { ...inner, path: `.${name}${inner.path}` };
    }
  } else if (item && value instanceof Range) {
    if (findMismatch(value.bound, item, withConstraints, depth + 1)) return { value, type, path: "" };
  } else if (signature && value instanceof FeelFunction && !fitsSignature(value, signature.parameters)) {
    return { value, type, path: "" };
  }
  const constraint = withConstraints ? failedConstraint(value, type) : undefined;
  return constraint && { value, type, path: "", constraint };
}

function fitsSignature(candidate: FeelFunction, types: readonly FeelType[]): boolean {
  return (
    candidate.takes(types.length) &&
    candidate.signatures.some(({ parameters }) =>
      types.every(({ kinds }, index) => kinds & parameters[index]?.type.kinds),
    )
  );
}

/** The value after FEEL's implicit conversions, or what is wrong with it. */
export function convert(value: Value, type: FeelType): { value: Value; mismatch?: Mismatch } {
  const mismatch = findMismatch(value, type);
  if (!mismatch) return { value };
  if (value instanceof FeelDate && type.kinds & kindBits["date and time"]) {
    const midnight = convert(new FeelDateTime(value, MIDNIGHT_UTC), type);
    return midnight.mismatch && type.kinds & kindBits.date ? { value, mismatch } : midnight;
  }
  if (isList(value) && value.length === 1 && !findMismatch(value[0], type)) return { value: value[0] };
  if (type.kinds & kindBits.list && !findMismatch([value], type)) return { value: [value] };
  return { value, mismatch };
}

/** The value as the type wants it, or a fault that calls it `subject`. */
export function coerce(value: Value, type: FeelType, subject: string): Value | Fault {
  if (!findMismatch(value, type)) return value;
  const converted = convert(value, type);
  if (!converted.mismatch) return converted.value;
  const { mismatch } = converted;
  if (mismatch.constraint) return new Fault("not-allowed", explain(mismatch, subject));
  const hint = mismatch.type.kinds & TEMPORAL_KINDS ? textHint(mismatch.value) : undefined;
  return new Fault("type-mismatch", explain(mismatch, subject), hint);
}

export function explain({ value, type, path, constraint, missingField }: Mismatch, subject: string): string {
  const place = path ? `${subject}, at ${path.replace(/^\./, "")},` : subject;
  if (constraint) return `${place} is ${toLiteral(value, 60)}, which is outside its allowed values: ${constraint.text}`;
  if (missingField !== undefined)
    return `${place} has no entry "${missingField}", which the type ${type.name} requires`;
  return `${place} must be of type ${type.name}, but is ${describe(value)}`;
}
