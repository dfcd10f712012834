// Asks before a link, the browser's Back button or a closed tab takes unsaved work away.
import { Button } from "@mantine/core";
import { useEffect, useState } from "react";
import type { AroundNavHandler } from "wouter";
import { Cancel, Dialog } from "./dialog.tsx";

interface Guard {
  /** Whether the work survives a move to the address. */
  keeps(to: URL): boolean;
  ask(leave: () => void): void;
}

let guard: Guard | undefined;
/** The page's address without its fragment, which may hold a key. */
const address = () => location.pathname + location.search;
let here = address();

export const hasUnsavedWork = (): boolean => guard !== undefined;

export function confirmLeaving(leave: () => void): void {
  if (!guard) leave();
  else
    guard.ask(() => {
      guard = undefined;
      leave();
    });
}

export const guardNavigation: AroundNavHandler = (navigate, to, options) => {
  const go = () => {
    navigate(to, options);
    here = address();
  };
  if (options?.state?.isSaved || guard?.keeps(new URL(to, location.href))) go();
  else confirmLeaving(go);
};

// A step through the history cannot be cancelled, so it is undone before the router hears of it.
addEventListener("popstate", (event) => {
  if (!guard || guard.keeps(new URL(location.href))) {
    here = address();
    return;
  }
  event.stopImmediatePropagation();
  history.pushState(null, "", here);
  confirmLeaving(() => history.back());
});

addEventListener("beforeunload", (event) => guard && event.preventDefault());

/** Asks before the user navigates away, for as long as it is mounted. */
export function LeaveGuard({ keeps }: Pick<Guard, "keeps">) {
  const [leave, setLeave] = useState<() => void>();
  // Agreeing to leave removes the guard. If the leaving then fails, as signing out can, closing the dialog restores it.
  useEffect(() => {
    guard = { keeps, ask: (proceed) => setLeave(() => proceed) };
    return () => {
      guard = undefined;
    };
  }, [keeps, leave]);
  const stay = () => setLeave(undefined);
  return (
    leave && (
      <Dialog
        onClose={stay}
        title="Leave without saving?"
        buttons={
          <>
            <Cancel onClick={stay}>Keep editing</Cancel>
            <Button color="red.9" onClick={leave}>
              Discard changes
            </Button>
          </>
        }
      >
        Your changes to this model are not saved, and will be lost.
      </Dialog>
    )
  );
}
