// A model's versions, and who activated which.
import { Button, Table } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { FileUp, History, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { call, path } from "../service/client.ts";
import { queryClient, sourceQuery } from "../service/queries.ts";
import type { Activation, Versions } from "../service/replies.ts";
import { Headings, Older, useFirst } from "../shell/lists.tsx";
import { Ago, Card, Sheet, StatusTag, Tag } from "../shell/page.tsx";
import { Action } from "../shell/permissions.tsx";
import { Empty, Loaded } from "../shell/states.tsx";
import { counted } from "../shell/words.ts";
import { ActivationDialog, type Move } from "./activation.tsx";
import { DownloadMenu } from "./download.tsx";
import { useFileDrop } from "./file-drop.tsx";
import { contentOf } from "./files.ts";
import { ModelHead, WithVersions } from "./head.tsx";

const FIRST_SHOWN = 15;

export default function VersionPage({ model }: { model: string }) {
  return <WithVersions model={model}>{(versions) => <VersionList model={model} {...versions} />}</WithVersions>;
}

function VersionList({ model, versions, active }: Versions & { model: string }) {
  const { choose, dialog } = useFileDrop(model);
  const [shown, more] = useFirst(versions, FIRST_SHOWN);
  const [move, setMove] = useState<Move>();
  const history = useInfiniteQuery({
    queryKey: ["models", model, "activations"],
    queryFn: ({ pageParam }) =>
      call<"list-activations">(path`/models/${model}/activations`, { query: { after: pageParam } }),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  const [from, to] = [active, history.data?.pages[0].rollbackTo].map((hash) =>
    versions.find(({ version }) => version === hash),
  );
  return (
    <>
      <ModelHead model={model} tab="Versions">
        <Action needs="deploy" variant="default" leftSection={<FileUp size={14} />} onClick={choose}>
          Add a file
        </Action>
        <Action
          needs="activate"
          unless={!to && "No other version was active before this one."}
          variant="default"
          leftSection={<Undo2 size={14} />}
          onClick={() => setMove({ kind: "rollback", from, to: to! })}
        >
          Roll back{to && ` to version ${to.number}`}
        </Action>
      </ModelHead>
      <Sheet>
        <Card title="Versions" about="A saved version never changes. Only the active one answers calls.">
          <Table>
            <Headings of={{ Version: "14%", Status: "18%", Saved: "auto", Content: "16%", Actions: 1 }} />
            <Table.Tbody>
              {shown.map((version) => (
                <VersionRow key={version.number} model={model} {...version} />
              ))}
            </Table.Tbody>
          </Table>
          {more}
        </Card>
        <Card title="History">
          <Loaded query={history}>{({ pages }) => <Moves moves={pages.flatMap((page) => page.activations)} />}</Loaded>
          <Older of={history} />
        </Card>
      </Sheet>
      {dialog}
      {move && <ActivationDialog model={model} move={move} onClose={() => setMove(undefined)} />}
    </>
  );
}

function VersionRow({ model, number, status, errors, ...version }: Versions["versions"][number] & { model: string }) {
  return (
    <Table.Tr className="linked-row">
      <Table.Td>
        <Link href={path`/models/${model}?version=${number}`}>Version {number}</Link>
      </Table.Td>
      <Table.Td>
        <span className="row">
          <StatusTag status={status} />
          {errors > 0 && <Tag tone="bad">{counted(errors, "error")}</Tag>}
        </span>
      </Table.Td>
      <Table.Td className="soft">
        <Ago time={version.deployedAt} /> by {version.deployedBy.name}
      </Table.Td>
      <Table.Td className="soft">
        {version.format.toUpperCase()} <code>{version.version.slice(0, 7)}</code>
      </Table.Td>
      <Table.Td w={1}>
        <span className="row" style={{ justifyContent: "end" }}>
          {status !== "active" && (
            <Button component={Link} href={path`/models/${model}/review/${number}`} variant="default">
              Review and activate
            </Button>
          )}
          <DownloadMenu
            name={`${model}-${number}`}
            label={`Download version ${number}`}
            content={async () => contentOf(model, await queryClient.fetchQuery(sourceQuery(model, number)))}
          />
        </span>
      </Table.Td>
    </Table.Tr>
  );
}

function Moves({ moves }: { moves: Activation[] }) {
  if (moves.length === 0) return <Empty icon={History} title="No version has been active yet" />;
  return (
    <Table>
      <Table.Tbody>
        {moves.map(({ kind, number, note, at, by }) => (
          <Table.Tr key={`${at} ${number}`}>
            <Table.Td>
              {by.name} {kind === "rollback" ? "rolled back to" : "activated"} version {number}
              {note && <span className="soft"> · {note}</span>}
            </Table.Td>
            <Table.Td className="soft" ta="right">
              <Ago time={at} />
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
