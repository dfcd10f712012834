// Runs a version beside the active one on live calls, and shows where the two differ.
import { Table } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { call, path } from "../service/client.ts";
import { refreshModels, useMay } from "../service/queries.ts";
import type { Replies, Versions } from "../service/replies.ts";
import { Confirm } from "../shell/confirm.tsx";
import { ListTable } from "../shell/lists.tsx";
import { notify } from "../shell/notices.tsx";
import { Card } from "../shell/page.tsx";
import { Action, Needs } from "../shell/permissions.tsx";
import { ErrorNote, Loaded, messageOf, Note } from "../shell/states.tsx";
import { count, counted, fromNow, moment } from "../shell/words.ts";
import { Difference } from "../values/difference.tsx";
import { LeftOut, Moves } from "./backtest.tsx";

const POLLING_MILLISECONDS = 3000;
const SHOWN_SAMPLES = 5;

/** An evaluation's id is a version 7 UUID, whose first 48 bits are its time. */
const timeOf = (id: string): string => new Date(Number.parseInt(id.replace("-", "").slice(0, 12), 16)).toISOString();

export function Shadow({ model, number, shadow }: { model: string; number: number; shadow: Versions["shadow"] }) {
  const [isAsked, setAsked] = useState(false);
  const isOwn = shadow?.number === number;
  const isRunning = isOwn && shadow.running;
  const route = path`/models/${model}/shadow`;
  const start = () => call<"start-shadow">(route, { body: { version: number } });
  const toggle = useMutation({
    mutationFn: () => (isRunning ? call<"stop-shadow">(route, { method: "DELETE" }) : start()),
    onSettled: refreshModels,
    onError: (error) => notify(messageOf(error), "bad"),
  });
  const action = (
    <Action
      needs={useMay("deploy") ? "deploy" : "activate"}
      variant="default"
      loading={toggle.isPending}
      onClick={() => (shadow && !isRunning ? setAsked(true) : toggle.mutate())}
    >
      {isRunning ? "Stop the shadow" : "Run as a shadow"}
    </Action>
  );
  return (
    <Card
      title="Shadow"
      about="The version runs beside the active one on live calls. No caller gets its answers."
      actions={action}
    >
      {isOwn ? (
        <Needs any={["read-log"]} to="see what the shadow found">
          <Findings model={model} number={number} isRunning={isRunning} />
        </Needs>
      ) : (
        <p className="padded soft">
          {shadow?.running ? `Version ${shadow.number} is the shadow now.` : "This version does not run as a shadow."}
        </p>
      )}
      {isAsked && (
        <Confirm
          title={`Run version ${number} as the shadow?`}
          verb="Start"
          send={() => start().then(() => `Version ${number} runs as a shadow.`)}
          onClose={() => setAsked(false)}
        >
          A model has one shadow at a time. What the shadow of version {shadow?.number} has counted is dropped.
        </Confirm>
      )}
    </Card>
  );
}

function Findings({ model, number, isRunning }: { model: string; number: number; isRunning: boolean }) {
  const query = useQuery({
    queryKey: ["models", model, "shadow"],
    queryFn: () => call<"read-shadow">(path`/models/${model}/shadow`, { exact: true }),
    refetchInterval: isRunning && POLLING_MILLISECONDS,
  });
  // The report is the model's, and somebody else may have stopped this shadow or started another.
  const report = query.data?.number === number ? query.data : undefined;
  const isOvertaken = query.data !== undefined && (!report || (report.stoppedAt === null) !== isRunning);
  useEffect(() => {
    if (isOvertaken) refreshModels();
  }, [isOvertaken]);
  return (
    <>
      {report && <ErrorNote error={query.error} />}
      <Loaded query={{ ...query, data: report }}>{(found) => <Differences {...found} />}</Loaded>
    </>
  );
}

function Differences({
  startedAt,
  stoppedAt,
  compared,
  changed,
  hidden,
  failed,
  outputs,
  samples,
  ...left
}: Replies["read-shadow"]) {
  const span = `It started ${fromNow(startedAt)}${stoppedAt ? `, and stopped ${fromNow(stoppedAt)}` : ""}.`;
  const verdict =
    changed === 0
      ? `No answer differs among ${counted(compared, "call")}.`
      : `${count(changed)} of ${counted(compared, "call")} ${changed === 1 ? "is" : "are"} answered differently.`;
  return (
    <>
      <div className="padded">
        <Note tone={compared === 0 ? "plain" : changed === 0 ? "good" : "accent"}>
          {compared === 0 ? "No call has been compared yet." : verdict} {span}
        </Note>
        {failed > 0 && <Note tone="bad">In {counted(failed, "call")}, only this version met an error.</Note>}
        {hidden > 0 && <Note tone="plain">In {counted(hidden, "call")}, only redacted values differ.</Note>}
        <LeftOut
          reasons={{
            "need an agent’s answer that the call did not get": left.unanswered,
            "ask for something that this version lacks": left.unreadable,
            "came faster than the shadow could follow": left.dropped,
          }}
        />
        {outputs.map((output) => output.changed > 0 && <Moves key={output.path.join()} {...output} />)}
      </div>
      {samples.length > 0 && (
        <ListTable of={{ "Sample call": 220, "The answer": "auto" }}>
          {samples.slice(0, SHOWN_SAMPLES).map(({ id, before, after }) => (
            <Table.Tr key={id} className="linked-row">
              <Table.Td>
                <Link href={path`/log/${id}`}>{moment(timeOf(id))}</Link>
              </Table.Td>
              <Table.Td>
                <Difference path={[]} before={before} after={after} />
              </Table.Td>
            </Table.Tr>
          ))}
        </ListTable>
      )}
    </>
  );
}
