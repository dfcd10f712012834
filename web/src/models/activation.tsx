// The dialog that activates a version or rolls back, with a note for the history.
import { Button, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, path } from "../service/client.ts";
import { refreshModels } from "../service/queries.ts";
import type { Version } from "../service/replies.ts";
import { notify } from "../shell/notices.tsx";
import { ErrorNote } from "../shell/states.tsx";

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
      call<{ number: number }>(path`/models/${props.model}/${kind}`, {
        body: {
          version: kind === "activate" ? to.version : undefined,
          // What the user judged was a change from this version, and from no other.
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
  return (
    <Modal opened onClose={props.onClose} title={`${verb} version ${to.number}?`}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate();
        }}
      >
        <Stack gap="sm">
          <Text size="sm">Within a second it answers every call{from && `, in place of version ${from.number}`}.</Text>
          <TextInput
            label="Note for the history"
            placeholder="Optional"
            data-autofocus
            value={note}
            onChange={(event) => setNote(event.target.value)}
          />
          <ErrorNote error={send.error} />
          <Group justify="end" gap="xs" mt="xs">
            <Button variant="default" onClick={props.onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={send.isPending}>
              {kind === "activate" ? "Activate" : "Roll back"}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
