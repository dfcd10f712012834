// The dialog that activates a version or rolls back, with a note for the history.
import { Button, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, path } from "../service/client.ts";
import { refreshModels } from "../service/queries.ts";
import type { Version } from "../service/replies.ts";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { notify } from "../shell/notices.tsx";

export interface Move {
  kind: "activate" | "rollback";
  from: Version | undefined;
  to: Version;
}

export function ActivationDialog(props: { model: string; move: Move; onClose(): void; onDone?(): void }) {
  const { kind, from, to } = props.move;
  const [note, setNote] = useState("");
  const verb = kind === "activate" ? "Activate" : "Roll back to";
  const send = useMutation({
    mutationFn: () =>
      call<"activate-version">(path`/models/${props.model}/${kind}`, {
        body: {
          version: kind === "activate" ? to.version : undefined,
          // The user reviewed a change from this version, so the call is refused if another has become active.
          expectedActive: from?.version ?? "none",
          note: note.trim() || undefined,
        },
      }),
    onError: refreshModels,
    onSuccess({ number }) {
      notify(`Version ${number} is active.`);
      props.onClose();
      props.onDone?.();
      refreshModels();
    },
  });
  const buttons = (
    <>
      <Cancel onClick={props.onClose} />
      <Button type="submit" loading={send.isPending}>
        {kind === "activate" ? "Activate" : "Roll back"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`${verb} version ${to.number}?`}
      onClose={props.onClose}
      onSubmit={send.mutate}
      error={send.error}
      buttons={buttons}
    >
      <p>Within a second it answers every call{from && `, in place of version ${from.number}`}.</p>
      <TextInput
        label="Note for the history"
        placeholder="Optional"
        data-autofocus
        value={note}
        onChange={(event) => setNote(event.target.value)}
      />
    </Dialog>
  );
}
