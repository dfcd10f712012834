// The form for a model's inputs, made from their types, and the same inputs as JSON.
import { ActionIcon, Button, NativeSelect, Textarea, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { memo, useCallback, useId, useMemo, useRef, useState } from "react";
import { type HostValue, parseJson, stringifyJson } from "ruling";
import { type JsonSchema, jsonSchemas } from "ruling/analysis";
import type { Values } from "../service/replies.ts";
import { messageOf } from "../shell/states.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { choicesOf, type Kind, kindOf, placeholderOf, read, resolve, textOf } from "./fields.ts";
import { brief, isStructure } from "./value.tsx";

interface FormProps {
  inputs: Values;
  onChange(inputs: Values): void;
}

interface FieldProps {
  name: string;
  schema: JsonSchema;
  root: JsonSchema;
  value: HostValue | undefined;
  /** One function serves all the fields of a structure, so that a keystroke draws only its own field again. */
  put(name: string, value: HostValue | undefined): void;
}

/** A longer list is edited as JSON. */
const MOST_ITEMS = 30;

export function Form({ inputs, onChange }: FormProps) {
  const { model } = useDraft();
  const root = useMemo(() => jsonSchemas(model).inputs, [model]);
  if (Object.keys(root.properties ?? {}).length === 0 && Object.keys(inputs).length === 0)
    return <p className="soft">The model takes no input.</p>;
  return (
    <div className="form">
      <Fields schema={root} root={root} value={inputs} onChange={onChange} />
    </div>
  );
}

function Fields(props: { schema: JsonSchema; root: JsonSchema; value: Values; onChange(value: Values): void }) {
  const { schema, root, value } = props;
  const latest = useRef(props);
  latest.current = props;
  const put = useCallback((name: string, field: HostValue | undefined) => {
    const entries = Object.entries({ ...latest.current.value, [name]: field });
    latest.current.onChange(Object.fromEntries(entries.filter(([, each]) => each !== undefined)) as Values);
  }, []);
  // What is given and has no field would change the answer unseen.
  const fields = new Map(Object.entries(schema.properties ?? {}));
  for (const name of Object.keys(value)) if (!fields.has(name)) fields.set(name, ANYTHING);
  return [...fields].map(([name, field]) => (
    <Field
      key={name}
      name={name}
      schema={field}
      root={root}
      value={Object.hasOwn(value, name) ? value[name] : undefined}
      put={put}
    />
  ));
}

/** Lets a long name wrap between the words that it is made of. */
const breakable = (name: string) =>
  name.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=_)/u).flatMap((word) => [word, <wbr key={word} />]);

const ANYTHING: JsonSchema = {};

const Field = memo(function Field(props: FieldProps) {
  const { name, root, value = null, put } = props;
  const schema = resolve(props.schema, root);
  const kind = kindOf(schema);
  if (kind === "structure" && (value === null || isStructure(value))) {
    // A type that holds itself unfolds one step at a time.
    const isFolded = value === null && Object.values(root.$defs ?? {}).includes(schema);
    return (
      <fieldset className="form">
        <legend>
          {name}
          {isFolded && <Add label={`Fill in ${name}`} onClick={() => put(name, {})} />}
        </legend>
        {!isFolded && <Fields schema={schema} root={root} value={value ?? {}} onChange={(next) => put(name, next)} />}
      </fieldset>
    );
  }
  if (kind === "list" && (value === null || (Array.isArray(value) && value.length <= MOST_ITEMS)))
    return <List {...props} schema={schema} />;
  if (kind === "choice") return <Choice {...props} schema={schema} />;
  const isMisfit =
    kind === "structure" ||
    kind === "list" ||
    (kind === "date" && !/^(?:\d{4,6}-\d\d-\d\d)?$/.test(textOf(value, kind)));
  return <Typed key={kind} {...props} schema={schema} kind={isMisfit ? "any" : kind} />;
});

const Add = ({ label, onClick }: { label: string; onClick(): void }) => (
  <Button variant="subtle" size="compact-xs" aria-label={label} leftSection={<Plus size={12} />} onClick={onClick}>
    Add
  </Button>
);

function List({ name, schema, root, value, put }: FieldProps) {
  const items = (value ?? []) as HostValue[];
  // Fields keep what was typed, so they start afresh when the items move.
  const [removals, setRemovals] = useState(0);
  function remove(at: number) {
    setRemovals(removals + 1);
    put(name, items.toSpliced(at, 1));
  }
  return (
    <fieldset className="form" key={removals}>
      <legend>
        {name}
        <Add label={`Add an item to ${name}`} onClick={() => put(name, [...items, null])} />
      </legend>
      {items.map((item, at) => (
        <div key={at} className="list-item">
          <Field
            name={`Item ${at + 1}`}
            schema={schema.items!}
            root={root}
            value={item}
            put={(_, next) => put(name, items.with(at, next ?? null))}
          />
          <ActionIcon size="sm" mt={4} aria-label={`Remove item ${at + 1} of ${name}`} onClick={() => remove(at)}>
            <X size={13} />
          </ActionIcon>
        </div>
      ))}
    </fieldset>
  );
}

function Choice({ name, schema, value = null, put }: FieldProps) {
  const given = value === null ? [] : [value];
  const choices = new Map([...choicesOf(schema), ...given].map((each) => [stringifyJson(each), each]));
  return (
    <NativeSelect
      className="field"
      size="xs"
      label={breakable(name)}
      title={schema.description}
      data={[{ value: "", label: "—" }, ...[...choices].map(([key, each]) => ({ value: key, label: brief(each) }))]}
      value={value === null ? "" : stringifyJson(value)}
      onChange={(event) => put(name, choices.get(event.target.value))}
    />
  );
}

function Typed({ name, schema, value, put, kind }: FieldProps & { kind: Kind }) {
  const [text, setText] = useState(() => textOf(value, kind));
  const list = useId();
  return (
    <>
      {" "}
      <TextInput
        list={schema.examples && list}
        className="field"
        size="xs"
        label={breakable(name)}
        title={schema.description}
        type={kind === "date" ? "date" : "text"}
        inputMode={kind === "number" ? "decimal" : undefined}
        autoComplete="off"
        spellCheck={false}
        placeholder={placeholderOf(schema)}
        value={text}
        error={read(text, kind).error}
        onChange={({ target }) => {
          setText(target.value);
          put(name, read(target.value, kind).value);
        }}
      />
      {schema.examples && (
        <datalist id={list}>
          {schema.examples
            .map((each) => textOf(each, kind))
            .map((each) => (
              <option key={each} value={each} />
            ))}
        </datalist>
      )}
    </>
  );
}

export function JsonForm({ inputs, onChange }: FormProps) {
  const [text, setText] = useState(() => stringifyJson(inputs, 2));
  const [error, setError] = useState<string>();
  function type(next: string) {
    setText(next);
    try {
      const value = parseJson(next);
      if (isStructure(value)) onChange(value);
      setError(isStructure(value) ? undefined : "The inputs must be a JSON object.");
    } catch (fault) {
      setError(messageOf(fault as Error));
    }
  }
  return (
    <Textarea
      aria-label="Inputs as JSON"
      classNames={{ input: "mono" }}
      autosize
      minRows={4}
      spellCheck={false}
      value={text}
      error={error}
      onChange={(event) => type(event.target.value)}
    />
  );
}
