// Erases what a search finds, after saying how much that is, and lists the erasures so far.
import { Button, Table, TextInput } from "@mantine/core";
import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { useState } from "react";
import { call } from "../service/client.ts";
import { paged, useMay } from "../service/queries.ts";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { ListTable, Older } from "../shell/lists.tsx";
import { notify } from "../shell/notices.tsx";
import { Card } from "../shell/page.tsx";
import { Action } from "../shell/permissions.tsx";
import { Loaded, Note } from "../shell/states.tsx";
import { count, counted, moment, quoted } from "../shell/words.ts";
import { useCallers } from "./callers.ts";
import { forgetLog } from "./filters.tsx";

type Search = Record<string, string | undefined>;

/** More than this are erased only once their number has been typed. */
const MAX_UNTYPED = 10;

const WORDS: Record<string, (value: string) => string> = {
  decisionId: () => "The one on this page",
  model: (id) => `Of the model ${id}`,
  anywhere: (text) => `With ${quoted(text)} as an input, an answer or the reference`,
  input: (text) => `With the input ${quoted(text)}`,
  path: (field) => `In the field ${field}`,
  outcome: (text) => `With the answer ${quoted(text)}`,
  decision: (field) => `In the field ${field}`,
  reference: (text) => `With the reference ${quoted(text)}`,
  version: (number) => `Answered by version ${number}`,
  key: (name) => `Asked by ${name}`,
  failed: (value) => (value === "true" ? "That failed" : "That did not fail"),
  from: (time) => `From ${moment(time)}`,
  to: (time) => `Until ${moment(time)}`,
};

const givenIn = (search: Search) => Object.entries(search).filter((entry): entry is [string, string] => !!entry[1]);

/** The search is taken at the click, so that a period such as the last hour stays the same until the erasure. */
export function EraseButton({ search, onErased }: { search(): Search; onErased?(): void }) {
  const [chosen, choose] = useState<Search>();
  if (!useMay("administer")) return null;
  return (
    <>
      <Action
        needs="administer"
        unless={givenIn(search()).length === 0 && "Search first for what is to be erased."}
        variant="default"
        leftSection={<Eraser size={14} />}
        onClick={() => choose(search())}
      >
        Erase…
      </Action>
      {chosen && <EraseDialog search={chosen} onErased={onErased} onClose={() => choose(undefined)} />}
    </>
  );
}

function EraseDialog({ search, onErased, onClose }: { search: Search; onErased?(): void; onClose(): void }) {
  const [typed, setTyped] = useState("");
  const callers = useCallers([]);
  const send = (more: object) =>
    call<"erase-decisions">("/evaluations/erase", {
      body: { ...search, failed: search.failed && search.failed === "true", ...more },
    });
  const counting = useQuery({
    queryKey: ["erasing", search],
    queryFn: () => send({ dryRun: true }),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const found = counting.data?.found ?? 0;
  const erasing = useMutation({
    mutationFn: () => send({ expected: found }),
    onSuccess({ erased, overwritten }) {
      const rest =
        overwritten === false ? " The database keeps their bytes on its disk until it reuses the space." : "";
      notify(`Erased ${counted(erased, "evaluation")}.${rest}`);
      onClose();
      onErased?.();
      // By then the page of an erased evaluation has been left, and does not ask for it again.
      setTimeout(forgetLog);
    },
    onError: () => counting.refetch(),
  });
  const isReady = found > 0 && (found <= MAX_UNTYPED || typed.replace(/\D/g, "") === `${found}`);
  const buttons = (
    <>
      <Cancel onClick={onClose}>{erasing.isPending ? "Close" : "Cancel"}</Cancel>
      <Button type="submit" color="red.9" disabled={!isReady} loading={erasing.isPending}>
        Erase {found > 0 && counted(found, "evaluation")}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Erase from the log"
      buttons={buttons}
      error={erasing.error}
      onClose={onClose}
      onSubmit={() => isReady && !erasing.isPending && erasing.mutate()}
    >
      <Loaded query={counting} doing="Counting">
        {() => (
          <>
            <p>
              The search finds <b>{counted(found, "evaluation")}</b>:
            </p>
            <ul className="criteria">
              {givenIn(search).map(([name, value]) => (
                <li key={name}>{WORDS[name](name === "key" ? (callers.get(value) ?? value) : value)}</li>
              ))}
            </ul>
            <Note tone="warn">
              This cannot be undone. The log will show who erased how many, but not which. Backups, exports and tests
              that were made from them stay as they are.
            </Note>
            {found > MAX_UNTYPED && (
              <TextInput
                label={`Type ${found} to confirm`}
                inputMode="numeric"
                value={typed}
                onChange={({ target }) => setTyped(target.value)}
              />
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

export function Erasures() {
  const query = useInfiniteQuery({
    queryKey: ["log", "erasures"],
    ...paged<"list-erasures">("/erasures", 10),
    enabled: useMay("administer"),
  });
  const erasures = query.data?.pages.flatMap((page) => page.erasures) ?? [];
  return (
    erasures.length > 0 && (
      <Card title="Erasures">
        <ListTable of={{ Time: 190, By: "auto", Erased: 140 }}>
          {...erasures.map(({ time, by, erased }) => (
            <Table.Tr>
              <Table.Td>{moment(time)}</Table.Td>
              <Table.Td>{by.name}</Table.Td>
              <Table.Td>{count(erased)}</Table.Td>
            </Table.Tr>
          ))}
        </ListTable>
        <Older of={query} />
      </Card>
    )
  );
}
