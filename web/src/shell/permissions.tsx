// Views and buttons that say which permission the caller lacks.
import { Button, Tooltip } from "@mantine/core";
import { LockKeyhole } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { useMay } from "../service/queries.ts";
import type { Permission } from "../service/replies.ts";
import { isPerson, useSession } from "../service/session.ts";
import { Empty } from "./states.tsx";
import { listed, quoted } from "./words.ts";

/** What is shown stays when the user signs in again with a lesser key, since it may hold unsaved work. */
export function Needs({ any, to, children }: { any: Permission[]; to: string; children: ReactNode }) {
  const isShown = useRef(false);
  if (useMay(...any)) isShown.current = true;
  const asPerson = isPerson(useSession().key);
  if (isShown.current) return children;
  return (
    <Empty icon={LockKeyhole} title={`${asPerson ? "You" : "This key"} may not ${to}`}>
      That needs the permission {listed(any.map(quoted), "disjunction")}. An administrator can{" "}
      {asPerson ? "add you to a group" : "make a key"} that has it.
    </Empty>
  );
}

/** A button that says why it cannot be used. It stays focusable, so that the reason can be read from the keyboard. */
export function Action({
  needs,
  unless,
  onClick,
  ...props
}: ComponentProps<typeof Button<"button">> & { needs: Permission; unless?: string | false }) {
  const lacks = isPerson(useSession().key) ? "You lack" : "This key lacks";
  const reason = useMay(needs) ? unless : `${lacks} the permission “${needs}”.`;
  return (
    <Tooltip label={reason} disabled={!reason}>
      <Button {...props} {...(reason ? { "data-disabled": true, "aria-disabled": true } : { onClick })} />
    </Tooltip>
  );
}
