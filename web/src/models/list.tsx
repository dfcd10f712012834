// The models that the key may use.
import { SegmentedControl, Table } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Archive, FileUp, Plus, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { path } from "../service/client.ts";
import { paged } from "../service/queries.ts";
import type { ModelSummary } from "../service/replies.ts";
import { ListTable, Older, SearchField } from "../shell/lists.tsx";
import { Ago, Card, Page, Tag } from "../shell/page.tsx";
import { Action, Needs } from "../shell/permissions.tsx";
import { Empty, Loaded } from "../shell/states.tsx";
import { counted, fromNow, moment } from "../shell/words.ts";
import { useFileDrop } from "./file-drop.tsx";

const PAGE = 50;

export function ModelList() {
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState("In use");
  const { choose, start, dialog } = useFileDrop();
  const actions = (
    <>
      <SegmentedControl
        size="xs"
        aria-label="Models to list"
        data={["In use", "Retired"]}
        value={shown}
        onChange={setShown}
      />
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
          <Models search={search.trim().toLowerCase()} isRetired={shown === "Retired"} choose={choose} />
        </Needs>
      </Card>
      {dialog}
    </Page>
  );
}

function Models({ search, isRetired, choose }: { search: string; isRetired: boolean; choose(): void }) {
  const retired = isRetired ? "true" : undefined;
  // The service does not search, so a search reads every page.
  const query = useInfiniteQuery({
    queryKey: ["models", { retired }],
    ...paged<"list-models">("/models", PAGE, { retired }),
  });
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    if (search && data && hasNextPage && !isFetching && !isError) fetchNextPage();
  }, [search, data, hasNextPage, isFetching, isError, fetchNextPage]);
  const all = data?.pages.flatMap((page) => page.models);
  const found = all?.filter(({ id, name }) => `${id} ${name}`.toLowerCase().includes(search));
  if (all?.length === 0 && isRetired) return <Empty icon={Archive} title="No model is retired" />;
  if (all?.length === 0) {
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
  if (found?.length === 0 && !hasNextPage) return <Empty icon={SearchX} title="No model has that name" />;
  return (
    <Loaded query={query}>
      {() => (
        <>
          <ListTable of={{ Model: "36%", Active: "20%", Latest: "22%", "Last saved": "22%" }}>
            {found!.map((model) => (
              <ModelRow key={model.id} {...model} />
            ))}
          </ListTable>
          <Older of={query}>Show more</Older>
        </>
      )}
    </Loaded>
  );
}

const ModelRow = ({
  id,
  name,
  active,
  latest,
  retiredAt,
  scheduled: [next],
  shadow,
  outdatedImports,
}: ModelSummary) => (
  <Table.Tr className="linked-row">
    <Table.Td>
      <Link href={path`/models/${id}`}>{name || id}</Link>
      <div className="mono soft">{id}</div>
    </Table.Td>
    <Table.Td>
      <span className="row wrapped">
        {active ? (
          <Tag tone="good">Version {active.number}</Tag>
        ) : (
          <span className="soft">{retiredAt ? `Retired ${fromNow(retiredAt)}` : "None"}</span>
        )}
        {outdatedImports.length > 0 && <Tag tone="warn">Out of date: {outdatedImports.join(", ")}</Tag>}
      </span>
      {next && (
        <time className="soft" dateTime={next.at} title={moment(next.at)}>
          Version {next.number} {fromNow(next.at)}
        </time>
      )}
    </Table.Td>
    <Table.Td>
      {latest.version === active?.version ? (
        <span className="soft">The active one</span>
      ) : (
        <span className="row wrapped">
          <Tag tone="accent">Version {latest.number}</Tag>
          {shadow === latest.number && <Tag>Shadow</Tag>}
          {latest.errors > 0 ? (
            <Tag tone="bad">{counted(latest.errors, "error")}</Tag>
          ) : (
            !retiredAt && <Link href={path`/models/${id}/review/${latest.number}`}>Review</Link>
          )}
        </span>
      )}
    </Table.Td>
    <Table.Td className="soft">
      <Ago time={latest.deployedAt} /> by {latest.deployedBy.name}
    </Table.Td>
  </Table.Tr>
);
