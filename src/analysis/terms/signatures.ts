// Texts that two types, or two pieces of logic, share only when they mean the same.
import { standardLibrary } from "../../feel/builtins/library.ts";
import { toLiteral } from "../../feel/values/print.ts";
import { type FeelType, typesIn } from "../../feel/values/type.ts";
import { type Expr, isReference, type Local, type Reference, type Unit } from "../../resolve/index.ts";

const signatures = new WeakMap<FeelType, string>();

export function signatureOf(type: FeelType): string {
  if (type.simple) return String(type.kinds);
  if (!signatures.has(type)) {
    const places = new Map(typesIn(type).map((each, place) => [each, place]));
    const place = (inner: FeelType): number => places.get(inner)!;
    const parts = [...places.keys()].map(({ kinds, item, fields, signature, constraints }) => [
      kinds,
      item && place(item),
      fields?.map((field) => [field.name, place(field.type), field.optional]),
      signature && [...signature.parameters, signature.result].map(place),
      constraints.map(({ text, values, negated }) => (values ? [negated, toLiteral(values)] : text)),
    ]);
    signatures.set(type, JSON.stringify(parts));
  }
  return signatures.get(type)!;
}

/** The properties of a resolved tree that say where a part stands or what it is called, and not what it means. */
const DECORATION = new Set(["location", "start", "end", "subject", "template"]);
const DECLARATIONS = new Set(["local", "item", "partial", "self"]);

/** `nameOf` names what the logic reads from outside itself, and gives undefined for a local of its own. */
export function logicKey(
  root: Expr,
  { dialect }: Unit,
  nameOf: (outer: Reference | Local) => string | undefined,
): string {
  function keyOf(expr: Expr): unknown {
    if (isReference(expr)) return [nameOf(expr), expr.kind === "given" && expr.otherwise];
    switch (expr.kind) {
      case "literal":
        return [toLiteral(expr.value)];
      case "local":
        return nameOf(expr.local) ?? { name: expr.local.name };
      case "item field":
        return { ...expr, items: expr.items.length };
      case "builtin":
      case "builtin call": {
        const standard = standardLibrary.get(expr.signatures[0].name) ?? [];
        const forms = expr.signatures.map((each) => [
          each.name,
          each.parameters.map(({ name }) => name),
          standard.includes(each) || dialect.name,
        ]);
        return { ...expr, signatures: forms };
      }
      case "table": {
        const { inputs, outputs, rules } = expr.source;
        const written = [inputs.map(({ expression }) => expression.typeRef), outputs.map(({ typeRef }) => typeRef)];
        const blanks = rules.map(({ then }) => then.map((text) => !text.trim()));
        return {
          ...expr,
          source: undefined,
          quirks: expr.quirks && [dialect.name, written, blanks],
          inputs: expr.inputs.map((column) => ({
            ...column,
            name: "",
            cells: column.cells.map(({ negated, tests }) => [negated, toLiteral(tests)]),
          })),
          outputs: expr.outputs.map((column) => ({
            ...column,
            cells: column.cells.map((cell) => cell === undefined || toLiteral(cell)),
          })),
        };
      }
      case "agent":
        return {
          ...expr,
          source: JSON.stringify([expr.source.promptTemplate, expr.source.policy]),
          types: expr.types.map(signatureOf),
        };
      case "fault":
        return [expr.fault.message, expr.location.text, expr.parts];
      default:
        return expr;
    }
  }
  return JSON.stringify(root, (key, value) => {
    if (DECORATION.has(key)) return undefined;
    if (typeof value !== "object" || value === null) return value;
    if (key === "type") return signatureOf(value);
    if (DECLARATIONS.has(key)) return value.name;
    if (key === "conversion") return [dialect.name, value.plain];
    if (value instanceof Map || value instanceof Int32Array) return [...value];
    return "kind" in value ? keyOf(value) : value;
  });
}
