// The columns that a batch adds for a model's answers.

import type { Model, Selection } from "../index.ts";
import type { Expression } from "../model/index.ts";
import { type Cell, type CellRecord, isRecord } from "../rows/cell.ts";

export interface OutputColumn {
  name: string;
  read(outputs: CellRecord): Cell;
}

/** With `flat`, a decision that always gives the same fields gets a column for each, such as `Shipping.Price`. */
export function outputColumns(model: Model, selection: Selection, flat: boolean): OutputColumn[] {
  const logics = new Map(model.definitions.decisions.map(({ name, logic }) => [name, logic]));
  return model.describe(selection).outputs.flatMap(({ name, type }): OutputColumn[] => {
    const fields = flat ? (fieldsOf(logics.get(name)) ?? type.fields?.map((field) => field.name)) : undefined;
    if (!fields?.length) return [{ name, read: (outputs) => outputs[name] }];
    return fields.map((field, index) => ({
      name: `${name}.${field}`,
      read(outputs) {
        const value = outputs[name];
        if (!isRecord(value)) return index === 0 ? value : null;
        return Object.hasOwn(value, field) ? value[field] : null;
      },
    }));
  });
}

function fieldsOf(logic: Expression | undefined): string[] | undefined {
  let names: (string | undefined)[] = [];
  if (logic?.kind === "context") names = logic.entries.map(({ variable }) => variable?.name);
  if (logic?.kind === "decisionTable" && logic.outputs.length > 1) {
    if (!/COLLECT|ORDER/.test(logic.hitPolicy ?? "")) names = logic.outputs.map(({ name }) => name);
  }
  return names.length > 0 && names.every((name) => name !== undefined) ? names : undefined;
}
