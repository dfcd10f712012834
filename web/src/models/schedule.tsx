// The activations that wait for their time.
import { Table } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { call, path } from "../service/client.ts";
import { refreshModels } from "../service/queries.ts";
import type { Replies } from "../service/replies.ts";
import { Confirm } from "../shell/confirm.tsx";
import { ListTable } from "../shell/lists.tsx";
import { Card } from "../shell/page.tsx";
import { Action } from "../shell/permissions.tsx";
import { ErrorNote } from "../shell/states.tsx";
import { fromNow } from "../shell/words.ts";
import { scheduleQuery } from "./queries.ts";
import { inZone } from "./zoned-time.ts";

/** The service's clock may lag behind the page's, so the page keeps asking at this pace once the time has come. */
const ASKING_MILLISECONDS = 1000;
const DAY_MILLISECONDS = 86_400_000;

export function Schedule({ model }: { model: string }) {
  const { data: scheduled = [], dataUpdatedAt, error } = useQuery(scheduleQuery(model));
  const [cancelled, setCancelled] = useState<Replies["cancel-activation"]>();
  const soonest = scheduled[0]?.at;
  useEffect(() => {
    if (!soonest) return;
    const wait = Math.min(Math.max(Date.parse(soonest) - dataUpdatedAt, 0), DAY_MILLISECONDS);
    const timer = setTimeout(refreshModels, wait + ASKING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [soonest, dataUpdatedAt]);
  async function cancel() {
    await call<"cancel-activation">(path`/models/${model}/schedule/${cancelled!.id}`, { method: "DELETE" });
    return `Version ${cancelled!.number} is no longer scheduled.`;
  }
  return (
    <>
      <ErrorNote error={error} />
      {soonest && (
        <Card title="Scheduled" about="These go live by themselves.">
          <ListTable of={{ Version: "14%", "Goes live": "auto", "Set by": "26%", Actions: 1 }}>
            {scheduled.map((each) => (
              <Table.Tr key={each.id}>
                <Table.Td fw={550}>
                  <Link href={path`/models/${model}/review/${each.number}`}>Version {each.number}</Link>
                </Table.Td>
                <Table.Td>
                  {inZone(each.at)} <span className="soft">· {fromNow(each.at)}</span>
                </Table.Td>
                <Table.Td className="soft">{[each.by.name, each.note].filter(Boolean).join(" · ")}</Table.Td>
                <Table.Td>
                  <Action
                    needs="activate"
                    variant="default"
                    aria-label={`Cancel the activation of version ${each.number}`}
                    onClick={() => setCancelled(each)}
                  >
                    Cancel
                  </Action>
                </Table.Td>
              </Table.Tr>
            ))}
          </ListTable>
        </Card>
      )}
      {cancelled && (
        <Confirm
          title="Cancel this activation?"
          verb="Cancel it"
          back="Keep it"
          isHarmful
          send={cancel}
          onClose={() => setCancelled(undefined)}
        >
          Version {cancelled.number} will not go live on {inZone(cancelled.at)}. The version itself is kept.
        </Confirm>
      )}
    </>
  );
}
