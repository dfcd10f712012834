// Saves a logged call as one of its model's tests. What the log has redacted needs a stand-in.
import { Button, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { useState } from "react";
import type { HostValue } from "ruling";
import { call, path } from "../service/client.ts";
import { queryClient } from "../service/queries.ts";
import type { Explained } from "../service/replies.ts";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { notify } from "../shell/notices.tsx";
import { Action } from "../shell/permissions.tsx";
import { Note } from "../shell/states.tsx";
import { moment, quoted } from "../shell/words.ts";
import { read } from "../trial/fields.ts";
import { isStructure } from "../values/brief.ts";

export function KeepAsTest({ evaluation }: { evaluation: Explained }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Action needs="deploy" variant="default" leftSection={<FlaskConical size={14} />} onClick={() => setOpen(true)}>
        Save as a test…
      </Action>
      {isOpen && <TestDialog evaluation={evaluation} onClose={() => setOpen(false)} />}
    </>
  );
}

/** A copy in which `standIn` has replaced each redacted value, and which lacks those that were never logged. */
function withStandIns(value: HostValue, field: string, standIn: (field: string) => HostValue): HostValue {
  if (typeof value === "string") return value.includes("[redacted]") ? standIn(field) : value;
  if (Array.isArray(value)) return value.map((item, at) => withStandIns(item, `${field}[${at + 1}]`, standIn));
  if (!isStructure(value)) return value;
  const logged = Object.entries(value).filter(([, inner]) => inner !== "[not logged]");
  return Object.fromEntries(
    logged.map(([name, inner]) => [name, withStandIns(inner, field ? `${field}.${name}` : name, standIn)]),
  );
}

function redactedIn(values: HostValue): string[] {
  const fields: string[] = [];
  withStandIns(values, "", (field) => fields.push(field));
  return fields;
}

/** Text needs quotes only where it would be taken for a number or a truth value. */
function typedValue(text: string): HostValue {
  const { value = text } = read(text, "any");
  return value;
}

function TestDialog({ evaluation, onClose }: { evaluation: Explained; onClose(): void }) {
  const { id, model, time, reference, inputs, outputs } = evaluation;
  const [name, setName] = useState(`${reference ?? "Call"} of ${moment(time)}`.slice(-200));
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [hiddenInputs, hiddenOutputs] = [inputs, outputs].map(redactedIn);
  const filled = (values: HostValue, side: string) =>
    withStandIns(values, "", (field) => typedValue(typed[`${side} ${field}`]));
  const saving = useMutation({
    mutationFn: () =>
      call<"keep-as-test">(path`/evaluations/${id}/test`, {
        body: {
          name: name.trim(),
          ...(hiddenInputs.length > 0 && { inputs: filled(inputs, "Stand-in for") }),
          ...(hiddenOutputs.length > 0 && { expect: filled(outputs, "Expected") }),
        },
        exact: true,
      }),
    onSuccess() {
      queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey.includes("tests") });
      notify(`${quoted(name.trim())} is now a test of ${model}.`);
      onClose();
    },
  });
  const labels = [
    ...hiddenInputs.map((field) => `Stand-in for ${field}`),
    ...hiddenOutputs.map((field) => `Expected ${field}`),
  ];
  const buttons = (
    <>
      <Cancel onClick={onClose} />
      <Button type="submit" loading={saving.isPending}>
        Save the test
      </Button>
    </>
  );
  return (
    <Dialog
      title="Save as a test"
      buttons={buttons}
      error={saving.error}
      onClose={onClose}
      onSubmit={() => saving.mutate()}
    >
      <p>From now on, a version of {model} goes live only if it gives this answer to these inputs.</p>
      <TextInput
        label="Name"
        description="A test that has this name already is replaced."
        required
        data-autofocus
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      {labels.map((label) => (
        <TextInput
          key={label}
          label={label}
          required
          value={typed[label] ?? ""}
          onChange={({ target }) => setTyped({ ...typed, [label]: target.value })}
        />
      ))}
      <Note tone="plain">The test keeps a copy of the inputs, which stays if this call is erased from the log.</Note>
    </Dialog>
  );
}
