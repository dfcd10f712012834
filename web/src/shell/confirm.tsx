// The dialog that asks before a change is sent.
import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { refreshModels } from "../service/queries.ts";
import { Cancel, Dialog } from "./dialog.tsx";
import { notify } from "./notices.tsx";

interface Props {
  title: string;
  verb: string;
  /** The label of the button that changes nothing. */
  back?: string;
  isHarmful?: boolean;
  /** Gives the words that tell that it is done. */
  send(): Promise<string>;
  /** Reads again what the change affects. By default that is the models. */
  refresh?(): void;
  onClose(): void;
  children: ReactNode;
}

export function Confirm({ title, verb, back, isHarmful, send, refresh = refreshModels, onClose, children }: Props) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: send,
    onSuccess(done) {
      notify(done);
      onClose();
      refresh();
    },
  });
  const buttons = (
    <>
      <Cancel onClick={onClose}>{back}</Cancel>
      <Button type="submit" color={isHarmful ? "red.9" : undefined} loading={isPending}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={mutate} error={error} buttons={buttons}>
      {children}
    </Dialog>
  );
}
