// Reads the tables of inputs and of types, and a type wherever one is written.
import { didYouMean } from "../../diagnostics/index.ts";
import { builtinTypes } from "../../feel/values/type.ts";
import type { Definitions, InformationItem, ItemDefinition } from "../../model/index.ts";
import type { Position, SourcePart } from "../../model/positions.ts";
import { defined } from "../shape.ts";
import type { CellReading } from "../spreadsheet/cell-readings.ts";
import { typeNamed } from "../spreadsheet/vocabulary.ts";
import { malformed, type Table } from "./blocks.ts";
import { codeIn, pathIn, plainText, splitOutside } from "./inline.ts";
import { type CellScope, readTests } from "./read-cells.ts";
import { kindOf, type Scope } from "./scope.ts";
import { recordsOf, type Setting } from "./sections.ts";

const COLUMNS = ["Name", "Type", "Allowed", "Constraint", "Id", "Variable", "Note"] as const;
type Row = Record<(typeof COLUMNS)[number], Setting>;
type WrittenType = Pick<ItemDefinition, "typeRef" | "isCollection" | "functionItem" | "optional">;

/** What the reading of any logic needs. */
export interface ReadScope extends Scope, CellScope {
  types: Types;
  readings?: CellReading[];
  /** The expression for each output of the model's tables, by the output's name. */
  outputs: ReadonlyMap<string, { decision: string; expression: string }[]>;
  /** The cells of each output of a table, by the expression that reads it: a map for the model, and one for each context. */
  results: readonly ReadonlyMap<string, () => string[]>[];
}

const OPTIONAL = /^optional\b,?|,\s*optional$|\(optional\)$|\?$/i;

export class Types {
  /** The types that the table of inputs spells out, which list every field that the logic may read. */
  readonly ofInputs = new Set<ItemDefinition>();
  private readonly model: Definitions;
  private readonly parts: SourcePart[];
  readonly items = new Map<string, ItemDefinition>();
  private readonly rows = new Map<ItemDefinition, Row>();

  /** Adds the types and the inputs to the model, and their positions to `parts`. */
  constructor(model: Definitions, parts: SourcePart[], tables: { types: Table[]; inputs: Table[] }, scope: CellScope) {
    this.model = model;
    this.parts = parts;
    const [types, inputs] = [this.tree(tables.types, "itemDefinition"), this.tree(tables.inputs, "input")];
    for (const { item, part } of types) this.add(item, part);
    for (const [item, row] of this.rows) this.fill(item, row);
    for (const [item, { Allowed, Constraint }] of this.rows) {
      const kind = kindOf(this.items, item.typeRef);
      const allowedValues = readTests(Allowed, item.name, kind, scope);
      const typeConstraint = readTests(Constraint, item.name, item.isCollection ? "any" : kind, scope);
      Object.assign(item, defined({ allowedValues, typeConstraint }));
    }
    for (const { item, part } of inputs) this.addInput(item, part);
  }

  /** Each row is a type, or a field of the one whose path comes before its last dot. */
  private tree(tables: Table[], kind: SourcePart["kind"]) {
    const roots: { item: ItemDefinition; part: SourcePart }[] = [];
    const byPath = new Map<string, (typeof roots)[number]>();
    for (const row of tables.flatMap((table) => recordsOf(table, COLUMNS))) {
      const { value, line, character } = row.Name;
      const path = pathIn(value);
      if (path.includes("")) throw malformed(`"${value}" is no name`, row.Name, "put a name with a dot in backticks");
      let node: (typeof roots)[number] | undefined;
      for (const [depth, name] of path.entries()) {
        const key = JSON.stringify(path.slice(0, depth + 1));
        if (!byPath.has(key)) {
          const part = { kind: node ? ("entry" as const) : kind, name, line, character, parts: [] };
          const item = { name };
          byPath.set(key, { item, part });
          if (node) {
            node.item.components ??= [];
            node.item.components.push(item);
            node.part.parts!.push(part);
          } else roots.push({ item, part });
        }
        node = byPath.get(key);
      }
      if (this.rows.has(node!.item)) throw malformed(`"${value}" is declared twice`, row.Name);
      this.rows.set(node!.item, row);
    }
    return roots;
  }

  private fill(item: ItemDefinition, { Type, Note }: Row): void {
    const { typeRef, ...rest } = this.parse(Type.value, Type);
    if (item.components && typeRef && typeRef !== "context" && typeRef !== "list")
      throw malformed(
        `"${item.name}" has fields, so it cannot be ${Type.value}`,
        Type,
        "leave its type empty, or write list",
      );
    const type = item.components ? { isCollection: rest.isCollection || typeRef === "list" || undefined } : { typeRef };
    Object.assign(item, defined({ ...rest, ...type, description: plainText(Note.value) || undefined }));
  }

  private addInput(item: ItemDefinition, part: SourcePart): void {
    const { name, optional, description, ...type } = item;
    const row = this.rows.get(item);
    let { typeRef } = type;
    if (Object.keys(type).some((key) => key !== "typeRef")) {
      for (typeRef = `t${name}`; this.items.has(typeRef); ) typeRef += "_";
      this.ofInputs.add(this.add({ name: typeRef, ...type }, { ...part, kind: "itemDefinition", name: typeRef }));
    }
    const variable = defined({ name: plainText(row?.Variable.value ?? "") || name, typeRef, optional });
    this.model.inputData.push(defined({ id: plainText(row?.Id.value ?? "") || name, name, description, variable }));
    this.parts.push(part);
  }

  private add(item: ItemDefinition, part: SourcePart): ItemDefinition {
    this.items.set(item.name, item);
    this.model.itemDefinitions.push(item);
    this.parts.push(part);
    return item;
  }

  private parse(written: string, at: Position): WrittenType {
    const text = written.replace(OPTIONAL, "").trim();
    const optional = text === written ? undefined : true;
    const member = /^list of\s+(.+)$|^list<(.+)>$/i.exec(text);
    if (member && !this.items.has(text))
      return { optional, isCollection: true, typeRef: this.typeRef(member[1] ?? member[2], at) };
    const signature = /^function\s*\((.*)\)(?:\s*:\s*(.+))?$/i.exec(text);
    if (!signature) return { optional, typeRef: this.named(text, at) };
    const outputTypeRef = this.typeRef(signature[2] ?? "", at);
    return { optional, functionItem: defined({ parameters: this.parameters(signature[1], at), outputTypeRef }) };
  }

  /** A name in backticks is taken as it is written, so that another tool's types can be named. */
  private named(written: string, at: Position): string | undefined {
    const text = plainText(written);
    if (this.items.has(text) || this.model.imports.some(({ name }) => text.startsWith(`${name}.`))) return text;
    if (codeIn(written) !== undefined) return text === "text" ? "string" : text;
    if (/^(?:any|-)?$/i.test(text)) return undefined;
    const builtin = typeNamed(text) ?? typeNamed(text.replace(/s$/, "")) ?? text.toLowerCase();
    if (builtin === "integer" || builtinTypes.has(builtin)) return builtin;
    const usual = ["text", "number", "integer", "boolean", "date", "time", "date and time", "duration", "Any"];
    const hint = `use ${usual.join(", ")}, "list of" one of these, or a type declared under "## Types"`;
    throw malformed(`"${text}" is not a type`, at, didYouMean(text, [...usual, ...this.items.keys()]) ?? hint);
  }

  /** The name of a written type. A list or a function that has none is given its own words as one. */
  typeRef(written: string, at: Position): string | undefined {
    const { optional, ...type } = defined(this.parse(written, at));
    if (optional) throw malformed("only an input, a field or a parameter can be optional", at);
    if (!type.isCollection && !type.functionItem) return type.typeRef;
    const { line, character } = at;
    if (!this.items.has(written))
      this.add({ name: written, ...type }, { kind: "itemDefinition", name: written, line, character });
    return written;
  }

  /** From `net: number, rate`. */
  parameters(written: string, at: Position): InformationItem[] {
    return (written.trim() ? splitOutside(written, ",") : []).map((each) => {
      const [name, ...rest] = splitOutside(each, ":");
      const type = rest.join(": ");
      if (!name) throw malformed("a parameter has no name", at);
      const typeRef = this.typeRef(type.replace(OPTIONAL, "").trim(), at);
      return defined({ name: plainText(name), typeRef, optional: OPTIONAL.test(type) || undefined });
    });
  }
}
