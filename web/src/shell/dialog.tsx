// The frame of every dialog: a form whose buttons stay in view, however long it is.
import { Button, Group, Modal, type ModalProps, Stack } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { type ReactNode, useEffect, useRef } from "react";
import { ErrorNote } from "./states.tsx";

interface DialogProps extends Omit<ModalProps, "opened" | "onSubmit"> {
  buttons: ReactNode;
  error?: Error | null;
  onSubmit?(): void;
}

/** Gives the focus back when the dialog closes, which the library does only for one that outlives its closing. */
function useOpener(): void {
  const opener = useRef(document.activeElement as HTMLElement | null);
  // A menu whose item opened the dialog puts the focus on its own button a moment later, behind the dialog.
  useWindowEvent("focusin", ({ target, relatedTarget }) => {
    const [to, from] = [target, relatedTarget] as [HTMLElement, HTMLElement | null];
    if (!to.matches("[aria-haspopup=menu]") || to.closest("[aria-modal=true]")) return;
    opener.current = to;
    if (from?.closest("[aria-modal=true]")) from.focus();
  });
  useEffect(() => () => opener.current?.focus(), []);
}

export function Dialog({ buttons, error, onSubmit, children, ...props }: DialogProps) {
  useOpener();
  return (
    <Modal opened {...props}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          // React passes an event on through a portal, to a form in which the dialog was opened.
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <Stack gap="sm" fz="sm">
          {children}
        </Stack>
        <footer className="dialog-foot">
          <ErrorNote error={error} />
          <Group justify="end" gap="xs">
            {buttons}
          </Group>
        </footer>
      </form>
    </Modal>
  );
}

/** It takes the focus where no field before it does, so that a stray Enter does no harm. */
export const Cancel = ({ onClick, children = "Cancel" }: { onClick(): void; children?: ReactNode }) => (
  <Button variant="default" onClick={onClick} data-autofocus>
    {children}
  </Button>
);
