// Asks before a link, the browser's Back button or a closed tab takes unsaved work away.
import { Button, Group, Modal, Text } from "@mantine/core";
import { useEffect, useState } from "react";
import type { AroundNavHandler } from "wouter";

interface Guard {
  /** Whether the work survives a move to the address. */
  keeps(to: URL): boolean;
  ask(leave: () => void): void;
}

let guard: Guard | undefined;
let here = location.href;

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
    here = location.href;
  };
  if (options?.state?.isSaved || guard?.keeps(new URL(to, location.href))) go();
  else confirmLeaving(go);
};

// A step through the history cannot be cancelled, so it is undone before the router hears of it.
addEventListener("popstate", (event) => {
  if (!guard || guard.keeps(new URL(location.href))) {
    here = location.href;
    return;
  }
  event.stopImmediatePropagation();
  history.pushState(null, "", here);
  confirmLeaving(() => history.back());
});

addEventListener("beforeunload", (event) => guard && event.preventDefault());

/** Guards for as long as it is shown. */
export function LeaveGuard({ keeps }: Pick<Guard, "keeps">) {
  const [leave, setLeave] = useState<() => void>();
  useEffect(() => {
    guard = { keeps, ask: (proceed) => setLeave(() => proceed) };
    return () => {
      guard = undefined;
    };
  }, [keeps]);
  const stay = () => setLeave(undefined);
  return (
    <Modal opened={leave !== undefined} onClose={stay} title="Leave without saving?">
      <Text size="sm">Your changes to this model are not saved, and will be lost.</Text>
      <Group justify="end" gap="xs" mt="lg">
        <Button variant="default" onClick={stay} data-autofocus>
          Keep editing
        </Button>
        <Button color="red.9" onClick={leave}>
          Discard changes
        </Button>
      </Group>
    </Modal>
  );
}
