// The rows in which an input or a type is edited, with one more for each of its fields.
import { Checkbox } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { RenameTarget } from "ruling/analysis";
import type { Definitions, ItemDefinition } from "ruling/formats";
import { useDraft } from "../workspace/draft.tsx";
import { NameField } from "../workspace/rename.tsx";
import { AddButton, CommitField, type Place, RowMenu, useAdded } from "./controls.tsx";
import { readAllowed, scalarKindOf } from "./items.ts";
import { freshName } from "./names.ts";
import { useRemoval } from "./removal.tsx";
import { GROUP, TypeSelect } from "./type-select.tsx";

const SAMPLES: Record<string, string> = {
  string: "Such as gold, silver",
  number: "Such as 1 to 100",
  date: "Such as >= 2026-01-01",
};

export const ItemTable = ({ children }: { children: ReactNode }) => (
  <div className="items">
    <div className="item-row item-titles" aria-hidden>
      {["Name", "Type", "Allowed values", "Note", "List", "Optional"].map((title) => (
        <span key={title}>{title}</span>
      ))}
    </div>
    {children}
  </div>
);

interface RowProps<Item> {
  item: ItemDefinition;
  /** The input or the type, and the fields that lead from it to this row. */
  target: RenameTarget & { field?: string[] };
  place: Place<Item>;
  focus: ReturnType<ReturnType<typeof useAdded>[0]>;
  /** Gives the model in which the row holds this item. */
  withItem(item: ItemDefinition): Definitions;
}

export function ItemRows<Item>({ item, target, place, focus, withItem }: RowProps<Item>) {
  const { draft, edit } = useDraft();
  const { definitions } = draft;
  const remove = useRemoval();
  const [focusOf, setAdded] = useAdded();
  const [isEntered, setEntered] = useState(false);
  const { typeRef, components = [], allowedValues, typeConstraint, functionItem } = item;
  const path = target.field ?? [];
  const label = [target.name, ...path].join(".");
  const isGroup = components.length > 0;
  const isType = target.kind === "type" && path.length === 0;
  const kind = scalarKindOf(definitions, typeRef);
  const inherited = definitions.itemDefinitions.find(({ name }) => name === typeRef)?.allowedValues?.text;
  const targetOf = ({ name }: ItemDefinition) => ({ ...target, field: [...path, name] });
  const change = (part: Partial<ItemDefinition>) => edit(withItem({ ...item, ...part }));
  const withFields = (fields: ItemDefinition[]) =>
    withItem({ ...item, components: fields.length > 0 ? fields : undefined });

  function addField() {
    const name = freshName(
      "field",
      components.map((each) => each.name),
    );
    setAdded(name);
    change({ typeRef: undefined, allowedValues: undefined, components: [...components, { name, typeRef: "string" }] });
  }
  function retype(next: string | undefined) {
    if (next === GROUP) return addField();
    // Allowed values are written for one kind of value.
    const isSameKind = scalarKindOf(definitions, next) === kind;
    const retyped = withItem({
      ...item,
      typeRef: next,
      components: undefined,
      allowedValues: isSameKind ? allowedValues : undefined,
    });
    if (isGroup) remove(`the fields of ${item.name}`, retyped, components.map(targetOf));
    else edit(retyped);
  }

  const flag = (title: string, key: "isCollection" | "optional", ariaLabel: string) => (
    <Checkbox
      size="xs"
      label={title}
      aria-label={ariaLabel}
      checked={item[key] ?? false}
      onChange={({ target: box }) => change({ [key]: box.checked || undefined })}
    />
  );
  const indent = { "--depth": path.length } as never;
  return (
    <>
      <div className="item-row" data-top={path.length === 0 || undefined} style={indent}>
        <NameField className="item-name" size="xs" aria-label={`Name of ${label}`} target={target} {...focus} />
        {functionItem ? (
          <span className="soft">Function</span>
        ) : (
          <TypeSelect
            aria-label={`Type of ${label}`}
            offersGroup
            except={isType ? item.name : undefined}
            value={isGroup ? GROUP : typeRef}
            onChange={retype}
          />
        )}
        <div>
          {(allowedValues || (!isGroup && !functionItem && kind !== "boolean")) && (
            <CommitField
              className="item-allowed"
              aria-label={`Allowed values of ${label}`}
              placeholder={inherited ?? (isEntered ? SAMPLES[kind] : undefined) ?? "Any value"}
              onFocusCapture={() => setEntered(true)}
              onBlurCapture={() => setEntered(false)}
              title={allowedValues?.text}
              value={allowedValues?.text ?? ""}
              commit={(text) => change({ allowedValues: readAllowed(definitions, item, text) })}
            />
          )}
          {typeConstraint && (
            <CommitField
              className="item-allowed"
              aria-label={`Condition on all of ${label}`}
              value={typeConstraint.text}
              commit={(text) => change({ typeConstraint: text ? { ...typeConstraint, text } : undefined })}
            />
          )}
        </div>
        <CommitField
          className="item-note"
          aria-label={`Note on ${label}`}
          placeholder="Note"
          title={item.description}
          value={item.description ?? ""}
          commit={(text) => change({ description: text || undefined })}
        />
        {flag("List", "isCollection", `${label} is a list`)}
        {isType ? <span /> : flag("Optional", "optional", `${label} is optional`)}
        <RowMenu name={label} {...place} />
      </div>
      {components.map((field, at) => (
        <ItemRows
          key={at}
          item={field}
          target={targetOf(field)}
          focus={focusOf(field.name)}
          withItem={(next) => withFields(components.with(at, next))}
          place={{
            ...{ items: components, at },
            reorder: (fields) => edit(withFields(fields)),
            remove: () => remove(field.name, withFields(components.toSpliced(at, 1)), [targetOf(field)]),
          }}
        />
      ))}
      {isGroup && (
        <div className="item-add" style={indent}>
          <AddButton aria-label={`Add a field to ${label}`} onClick={addField}>
            Add a field
          </AddButton>
        </div>
      )}
    </>
  );
}
