// The models that the key may use.
import { Table } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FileUp, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { path } from "../service/client.ts";
import { modelsQuery } from "../service/queries.ts";
import type { ModelSummary } from "../service/replies.ts";
import { Headings, SearchField, useFirst } from "../shell/lists.tsx";
import { Ago, Card, Page, Tag } from "../shell/page.tsx";
import { Action, Needs } from "../shell/permissions.tsx";
import { Empty, Loaded } from "../shell/states.tsx";
import { counted } from "../shell/words.ts";
import { useFileDrop } from "./file-drop.tsx";

const FIRST_SHOWN = 50;

export function ModelList() {
  const [search, setSearch] = useState("");
  const { choose, start, dialog } = useFileDrop();
  const actions = (
    <>
      <SearchField
        aria-label="Find a model"
        placeholder="Find a model"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <Action needs="deploy" variant="default" leftSection={<Plus size={14} />} onClick={start}>
        New model
      </Action>
      <Action needs="deploy" leftSection={<FileUp size={14} />} onClick={choose}>
        Add a file
      </Action>
    </>
  );
  return (
    <Page title="Models" about="Open one to see its rules, try it and change it." actions={actions}>
      <Card>
        <Needs any={["evaluate", "read-log", "deploy", "activate"]} to="list models">
          <Models search={search.trim().toLowerCase()} choose={choose} />
        </Needs>
      </Card>
      {dialog}
    </Page>
  );
}

function Models({ search, choose }: { search: string; choose(): void }) {
  const query = useQuery(modelsQuery);
  const found = query.data?.filter(({ id, name }) => `${id} ${name}`.toLowerCase().includes(search));
  const [shown, more] = useFirst(found ?? [], FIRST_SHOWN);
  if (query.data?.length === 0) {
    const action = (
      <Action needs="deploy" onClick={choose}>
        Choose a file
      </Action>
    );
    return (
      <Empty icon={FileUp} title="Add your first model" action={action}>
        Drop a DMN, Markdown or VDJ file anywhere on this page, or a decision table from Excel or CSV. Files from
        Camunda and other tools work as they are.
      </Empty>
    );
  }
  if (found?.length === 0) return <Empty icon={SearchX} title="No model has that name" />;
  return (
    <Loaded query={query}>
      {() => (
        <>
          <Table>
            <Headings of={{ Model: "40%", Active: "15%", Latest: "20%", "Last saved": "25%" }} />
            <Table.Tbody>
              {shown.map((model) => (
                <ModelRow key={model.id} {...model} />
              ))}
            </Table.Tbody>
          </Table>
          {more}
        </>
      )}
    </Loaded>
  );
}

const ModelRow = ({ id, name, active, latest }: ModelSummary) => (
  <Table.Tr className="linked-row">
    <Table.Td>
      <Link href={path`/models/${id}`}>{name || id}</Link>
      <div className="mono soft">{id}</div>
    </Table.Td>
    <Table.Td>{active ? <Tag tone="good">Version {active.number}</Tag> : <span className="soft">None</span>}</Table.Td>
    <Table.Td>
      {latest.version === active?.version ? (
        <span className="soft">The active one</span>
      ) : (
        <span className="row">
          <Tag tone="accent">Version {latest.number}</Tag>
          {latest.errors > 0 ? (
            <Tag tone="bad">{counted(latest.errors, "error")}</Tag>
          ) : (
            <Link href={path`/models/${id}/review/${latest.number}`}>Review</Link>
          )}
        </span>
      )}
    </Table.Td>
    <Table.Td className="soft">
      <Ago time={latest.deployedAt} /> by {latest.deployedBy.name}
    </Table.Td>
  </Table.Tr>
);
