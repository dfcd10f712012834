// Adds a column or changes one. For a condition, picking what it tests also sets its type and the requirement.
import { Autocomplete, Button, TextInput } from "@mantine/core";
import { useState } from "react";
import { RulingError } from "ruling";
import type { DecisionTable, InputClause, OutputClause } from "ruling/formats";
import { copyOf } from "../../../src/resolve/rename/boxes.ts";
import { TypeSelect } from "../forms/type-select.tsx";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { Note } from "../shell/states.tsx";
import { inWords, sentence } from "../shell/words.ts";
import { useDraft } from "../workspace/draft.tsx";
import { useRenamed } from "../workspace/rename.tsx";
import type { Renamed } from "../workspace/renames.ts";
import { readerOf } from "./cells.ts";
import { columnsOf, type Side } from "./columns.ts";
import { CLAUSES, type Clause, positionsOn, withColumns } from "./edits.ts";
import { only } from "./selection.ts";
import type { Sheet } from "./sheet.ts";

const NOUNS = { when: "condition", then: "result", aside: "column of notes" };

interface Fields {
  /** A condition's expression, or another column's name. */
  subject: string;
  label: string;
  typeRef: string;
  values: string;
  fallback: string;
}

/** Thrown for a field that cannot be taken. */
class Mistake {
  readonly field: keyof Fields;
  readonly message: string;

  constructor(field: keyof Fields, message: string) {
    this.field = field;
    this.message = message;
  }
}

function fieldsOf(clause: Clause = ""): Fields {
  const parts: Partial<InputClause & OutputClause> = typeof clause === "string" ? { name: clause } : clause;
  const { expression, name = "", label = "", typeRef, values, defaultValue } = parts;
  return {
    ...{ subject: expression?.text ?? name, label, typeRef: expression?.typeRef ?? typeRef ?? "" },
    ...{ values: values?.text ?? "", fallback: defaultValue?.text ?? "" },
  };
}

function clauseOf(side: Side, fields: Fields, old?: Clause): Clause {
  const { subject, values, fallback } = fields;
  if (side === "aside") return subject;
  const was = old as Partial<InputClause & OutputClause> | undefined;
  const typeRef = fields.typeRef || undefined;
  const shared = {
    ...was,
    label: fields.label || undefined,
    values: values ? { ...was?.values, text: values } : undefined,
  };
  const kind = "literalExpression";
  if (side === "when") return { ...shared, expression: { ...was?.expression, kind, text: subject, typeRef } };
  const defaultValue = fallback ? ({ ...was?.defaultValue, kind, text: fallback } as const) : undefined;
  return { ...shared, name: subject || undefined, typeRef, defaultValue };
}

interface DialogProps {
  sheet: Sheet;
  side: Side;
  at: number;
  isNew: boolean;
  onClose(): void;
}

export function ColumnDialog({ sheet, side, at, isNew, onClose }: DialogProps) {
  const { table, owner } = sheet;
  const { draft, rename } = useDraft();
  const renamed = useRenamed();
  const scope = sheet.scope();
  const old = isNew ? undefined : table[CLAUSES[side]][at];
  const before = fieldsOf(old);
  const [fields, setFields] = useState(before);
  const [mistake, setMistake] = useState<Mistake>();
  const set = (some: Partial<Fields>) => {
    setFields({ ...fields, ...some });
    setMistake(undefined);
  };

  function withClause(base: DecisionTable, final: Fields): DecisionTable {
    const clause = clauseOf(side, final, old);
    if (!isNew) return { ...base, [CLAUSES[side]]: (base[CLAUSES[side]] as Clause[]).with(at, clause) };
    const order: (number | Clause)[] = positionsOn(base, side);
    // Several results are told apart by their names.
    const outputs = base.outputs.map((each) => (side === "then" && !each.name ? { ...each, name: "result" } : each));
    return withColumns({ ...base, outputs }, side, order.toSpliced(at, 0, clause));
  }

  /** The names that a condition's expression reads. */
  function checkSubject(subject: string): string[] {
    const refuse = (message: string) => {
      throw new Mistake("subject", message);
    };
    if (subject === before.subject.trim() && !isNew) return [];
    if (subject === "" && (side !== "then" || isNew || table.outputs.length > 1 || scope.bindsOutputs))
      refuse(side === "when" ? "Choose what the column tests." : "Give the column a name.");
    if (side === "then" && table.outputs.some((each) => each !== old && (each.name ?? "result") === subject))
      refuse("Another result has this name.");
    if (side !== "when" || !scope.isFeel) return [];
    const { error, unknown, uses } = scope.names.inspect(subject);
    if (error) refuse(sentence(error.message));
    if (unknown[0] && !scope.isOpen)
      refuse(`This table cannot read “${unknown[0]}”. Choose from the list, or add it as an input first.`);
    return uses;
  }

  /** Allowed values and defaults are typed as cells are. */
  function understood(final: Fields, field: "values" | "fallback"): string {
    const text = final[field];
    if (text === "" || text === before[field]) return text;
    const next = withClause({ ...table, rules: [] }, final);
    const column = columnsOf(next).find((each) => each.side === side && each.at === at)!;
    const typesOf = () => scope.typesNamed(final.typeRef);
    const found = readerOf(column, next, { ...scope, typesOf }, isNew ? [] : table.rules, field === "values").read({
      text,
    });
    if ("refusal" in found) throw new Mistake(field, found.refusal);
    return found.text === "-" ? "" : found.text;
  }

  /** The model with the changed column, in which all that reads the result knows it by its new name. */
  function withResultRenamed(final: Fields): Renamed {
    const kind = draft.definitions.decisions.includes(owner) ? "decision" : "knowledgeModel";
    try {
      const model = renamed({ kind, name: owner.id, box: table, field: before.subject }, final.subject);
      // The renamed model is a copy that nothing else holds yet.
      (copyOf(table, draft.definitions, model.definitions) as DecisionTable).outputs[at] = clauseOf(
        side,
        final,
        old,
      ) as OutputClause;
      return model;
    } catch (error) {
      throw error instanceof RulingError ? new Mistake("subject", inWords(error)) : error;
    }
  }

  function submit() {
    const typed = Object.fromEntries(
      Object.entries(fields).map(([key, text]) => [key, text.trim()]),
    ) as never as Fields;
    const uses = checkSubject(typed.subject);
    const final = { ...typed, values: understood(typed, "values"), fallback: understood(typed, "fallback") };
    if (side === "then" && before.subject && final.subject && before.subject !== final.subject)
      rename(withResultRenamed(final));
    else if (isNew || JSON.stringify(final) !== JSON.stringify(before)) {
      const column = at + (side === "when" ? 0 : table.inputs.length + (side === "then" ? 0 : table.outputs.length));
      const said = `${isNew ? "Added" : "Changed"} ${final.label || final.subject || "the result"}.`;
      sheet.apply(withClause(table, final), { selection: isNew ? only({ row: 0, column }) : undefined, said, uses });
    }
    onClose();
  }

  const field = (name: keyof Fields) => ({
    value: fields[name],
    error: mistake?.field === name && mistake.message,
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => set({ [name]: target.value }),
  });
  const testable = new Map(
    scope.readables.toReversed().flatMap((each) => (each.group === "Knowledge" ? [] : [[each.text, each]])),
  );
  const choices = [...Map.groupBy([...testable.values()].reverse(), ({ group }) => group)].map(([group, list]) => ({
    group,
    items: list.map(({ text }) => text),
  }));

  return (
    <Dialog
      title={`${isNew ? "Add a" : "Edit the"} ${NOUNS[side]}`}
      onClose={onClose}
      onSubmit={() => {
        try {
          submit();
        } catch (error) {
          if (!(error instanceof Mistake)) throw error;
          setMistake(error);
        }
      }}
      buttons={
        <>
          <Cancel onClick={onClose} />
          <Button type="submit">{isNew ? "Add column" : "Apply"}</Button>
        </>
      }
    >
      {side === "when" ? (
        <Autocomplete
          {...field("subject")}
          data-autofocus
          label="What it tests"
          description="An input, a decision, or an expression on them."
          data={choices}
          limit={200}
          openOnFocus={isNew}
          comboboxProps={{ shadow: "md" }}
          // A choice that has been made must not hide the others.
          filter={testable.has(fields.subject) ? ({ options }) => options : undefined}
          renderOption={({ option }) => (
            <span className="column-choice">
              {option.value} <small>{testable.get(option.value)!.typeRef}</small>
            </span>
          )}
          onChange={(subject) => {
            const follows = testable.has(subject) || testable.has(fields.subject);
            set({ subject, ...(follows && { typeRef: testable.get(subject)?.typeRef ?? "" }) });
          }}
        />
      ) : (
        <TextInput {...field("subject")} data-autofocus label="Name" placeholder={isNew ? undefined : owner.name} />
      )}
      {side !== "aside" && (
        <>
          <TextInput {...field("label")} label="Heading" placeholder={fields.subject} />
          <TypeSelect size="sm" label="Type" value={fields.typeRef} onChange={(typeRef = "") => set({ typeRef })} />
          <TextInput
            {...field("values")}
            label="Allowed values"
            description={
              side === "then" && "Under the hit policies Priority and Output order, the first ranks highest."
            }
            placeholder={fields.typeRef === "number" ? "Any, or such as 0..100" : "Any, or such as gold, silver"}
          />
        </>
      )}
      {side === "then" && <TextInput {...field("fallback")} label="Result where no rule matches" placeholder="None" />}
      {side === "then" && isNew && table.outputs.length === 1 && (
        <Note tone="warn">
          With two results, the table answers with both by name. What reads its answer must then say which it means.
        </Note>
      )}
    </Dialog>
  );
}
