// The dialog that stores a file, or a new model, under an id.

import { Button, NativeSelect, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { RulingError } from "ruling";
import { useLocation } from "wouter";
import { idOfFile, idOfName } from "../../../src/service/models/names.ts";
import { call, path } from "../service/client.ts";
import { modelsQuery, refreshModels } from "../service/queries.ts";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { notify } from "../shell/notices.tsx";
import { Loading, Note } from "../shell/states.tsx";
import { counted, sentence } from "../shell/words.ts";
import { CellReadings } from "./cell-readings.tsx";
import { formOf, type ReadFile, readFile, starterModel } from "./files.ts";

const SHOWN_WARNINGS = 3;

const ENCODINGS = Object.entries({
  "": "Choose one",
  "windows-1252": "Western European (Windows, ISO 8859-1)",
  macintosh: "Western European (older Macs)",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "utf-16le": "Unicode text (UTF-16)",
  shift_jis: "Japanese",
  gb18030: "Chinese, simplified",
}).map(([value, label]) => ({ value, label }));

interface Props {
  file?: File;
  /** The files that wait for their turn. */
  others: File[];
  model?: string;
  /** `taken` are the others that were stored as this file's imports. */
  onClose(taken: File[]): void;
}

export default function AddModel(props: Props) {
  const { file, others } = props;
  const onClose = () => props.onClose([]);
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [typedId, setId] = useState(props.model);
  const id = typedId ?? (file ? idOfFile(file.name) : idOfName(name.toLowerCase()));
  const existing = useQuery(modelsQuery).data?.find((each) => each.id === id);
  const [encoding, setEncoding] = useState("");
  const read = useQuery({
    queryKey: ["file", useId(), encoding],
    queryFn: () => readFile(file!, encoding || undefined, others),
    enabled: file !== undefined,
    staleTime: "static",
    gcTime: 0,
  });
  const add = useMutation({
    mutationFn: () =>
      call<"deploy-model">(path`/models/${id}`, {
        method: "PUT",
        query: { expectedLatest: existing?.latest.version ?? "none" },
        body: read.data ? formOf(read.data) : starterModel(name || id),
      }),
    onSettled: refreshModels,
    onSuccess({ number, active, created, errors }) {
      if (!created) notify(`${id} has this file already, as version ${number}.`);
      else if (errors > 0) notify(`Saved ${id} as a draft with ${counted(errors, "error")}.`, "warn");
      else
        notify(active ? `Added ${id}. Version ${number} is active.` : `Saved version ${number} of ${id} as a draft.`);
      const taken = read.data?.imports ?? [];
      props.onClose(taken);
      if (taken.length === others.length) navigate(path`/models/${id}?version=${number}`);
    },
  });
  const lacksEncoding = read.error instanceof RulingError && read.error.code === "invalid-encoding";
  const isTaken = existing !== undefined && !file;

  const buttons = (
    <>
      <Cancel onClick={onClose} />
      <Button type="submit" loading={add.isPending} disabled={!id || isTaken || (file && !read.data)}>
        {existing && file ? "Add version" : "Add model"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={file ? `Add ${file.name}` : "New model"}
      onClose={onClose}
      onSubmit={add.mutate}
      buttons={buttons}
      error={lacksEncoding && !encoding ? null : (read.error ?? add.error)}
    >
      {(lacksEncoding || encoding) && (
        <NativeSelect
          label="Encoding"
          description="The file is not in UTF-8."
          data={ENCODINGS}
          value={encoding}
          onChange={(event) => setEncoding(event.target.value)}
        />
      )}
      {read.isLoading && <Loading>Reading the file</Loading>}
      {read.data && <Contents {...read.data} />}
      {!file && (
        <TextInput label="Name" data-autofocus value={name} onChange={(event) => setName(event.target.value)} />
      )}
      {!read.error && (
        <TextInput
          label="Id"
          description="Programs call the model by this."
          data-autofocus={file && true}
          value={id}
          error={isTaken && "A model has this id already."}
          onChange={(event) => setId(event.target.value)}
        />
      )}
      {existing && read.data && (
        <Note tone="accent">This becomes a new draft of “{existing.name}”. The active version stays as it is.</Note>
      )}
    </Dialog>
  );
}

function Contents({ definitions: { name, decisions }, diagnostics, cells, imports }: ReadFile) {
  const rules = decisions.reduce(
    (sum, { logic }) => sum + (logic?.kind === "decisionTable" ? logic.rules.length : 0),
    0,
  );
  const warnings = [
    ...new Set(diagnostics.map(({ message, location: { cell } }) => (cell ? `${cell}: ` : "") + sentence(message))),
  ];
  return (
    <>
      <p>
        <b>{name}</b> has {counted(decisions.length, "decision")} and {counted(rules, "rule")}.
        {imports.length > 0 && ` It is added with what it imports: ${imports.map((each) => each.name).join(", ")}.`}
      </p>
      {warnings.length > 0 && (
        <Note tone="warn">
          {warnings.slice(0, SHOWN_WARNINGS).join(" ")}
          {warnings.length > SHOWN_WARNINGS && ` And ${warnings.length - SHOWN_WARNINGS} more.`}
        </Note>
      )}
      {cells && <CellReadings cells={cells} />}
    </>
  );
}
