// Retires a model, restores it, or deletes it for good.
import { useQuery } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { call, path } from "../service/client.ts";
import { queryClient } from "../service/queries.ts";
import { Confirm } from "../shell/confirm.tsx";
import { Action } from "../shell/permissions.tsx";
import { Note } from "../shell/states.tsx";
import { counted, fromNow, listed, quoted } from "../shell/words.ts";
import { NoteField } from "./activation.tsx";
import { useImporters } from "./importers.tsx";
import { scheduleQuery } from "./queries.ts";

export function Retire({ model }: { model: string }) {
  const [isAsked, setAsked] = useState(false);
  const [note, setNote] = useState("");
  const [importers] = useImporters(model);
  const scheduled = useQuery(scheduleQuery(model)).data ?? [];
  async function retire() {
    await call<"retire-model">(path`/models/${model}`, { method: "DELETE", query: { note: note.trim() } });
    return `Retired ${model}.`;
  }
  return (
    <>
      <Action needs="activate" variant="default" leftSection={<Archive size={14} />} onClick={() => setAsked(true)}>
        Retire
      </Action>
      {isAsked && (
        <Confirm
          title={`Retire ${quoted(model)}?`}
          verb="Retire"
          isHarmful
          send={retire}
          onClose={() => setAsked(false)}
        >
          <p>From now on every call of it is refused. Its versions and its log stay, and you can restore it.</p>
          {scheduled.length > 0 && (
            <Note tone="warn">This cancels {counted(scheduled.length, "scheduled activation")}.</Note>
          )}
          {importers.length > 0 && (
            <Note tone="plain">What imports it keeps working: {listed(importers.map((each) => each.model))}.</Note>
          )}
          <NoteField value={note} onChange={setNote} />
        </Confirm>
      )}
    </>
  );
}

export function Retired({ model, since }: { model: string; since: string }) {
  const [asked, setAsked] = useState<"restore" | "delete">();
  const [, navigate] = useLocation();
  const close = () => setAsked(undefined);
  async function restore() {
    await call<"restore-model">(path`/models/${model}/restore`, { body: {} });
    return `Restored ${model}.`;
  }
  async function remove() {
    await call<"delete-model">(path`/models/${model}/delete`, { body: {} });
    navigate("/models", { state: { isSaved: true } });
    // A new model may take the id, and count its versions from 1 again.
    queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] === model });
    return `Deleted ${model}.`;
  }
  const small = { needs: "activate", variant: "default", size: "compact-xs", h: 24 } as const;
  const actions = (
    <span className="row">
      <Action {...small} onClick={() => setAsked("restore")}>
        Restore
      </Action>
      <Action {...small} onClick={() => setAsked("delete")}>
        Delete for good
      </Action>
    </span>
  );
  return (
    <>
      <Note tone="warn" action={actions}>
        This model was retired {fromNow(since)}, and answers no call.
      </Note>
      {asked === "restore" && (
        <Confirm title={`Restore ${quoted(model)}?`} verb="Restore" send={restore} onClose={close}>
          The version that was active when it was retired answers calls again.
        </Confirm>
      )}
      {asked === "delete" && (
        <Confirm title={`Delete ${quoted(model)} for good?`} verb="Delete" isHarmful send={remove} onClose={close}>
          Its versions, tests and history are deleted, and cannot be brought back. A model that was ever called, or that
          another imports, cannot be deleted.
        </Confirm>
      )}
    </>
  );
}
