// Searches past evaluations.
import { Table } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { call, path } from "../service/client.ts";
import type { Logged } from "../service/replies.ts";
import { Headings, Older, SearchField } from "../shell/lists.tsx";
import { Card, Tag } from "../shell/page.tsx";
import { Empty, ErrorNote, Loaded } from "../shell/states.tsx";
import { moment } from "../shell/words.ts";
import { brief, briefFields } from "../values/brief.ts";
import { useFilters } from "./filters.tsx";

const looksLikeId = (text: string) => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(text);

export function LogSearch({ model, filters }: { model?: string; filters?: ReactNode }) {
  const { get, bind, span, period } = useFilters();
  const [outcome] = useDebouncedValue(get("outcome").trim(), 250);
  const query = useInfiniteQuery({
    queryKey: ["log", model, outcome, period],
    queryFn: ({ pageParam: after, signal }) =>
      call<"list-decisions">("/evaluations", {
        query: { model, outcome, after, ...span() },
        exact: true,
        signal,
      }),
    initialPageParam: "",
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
  });
  const actions = (
    <>
      <SearchField w={220} aria-label="Outcome" placeholder="An outcome, or an id" {...bind("outcome")} />
      {filters}
    </>
  );
  const nothing = (
    <Empty
      icon={ScrollText}
      title={outcome || period[0] ? "No evaluation matches" : "Nothing has been evaluated yet"}
      action={looksLikeId(outcome) && <Link href={path`/log/${outcome}`}>Open the evaluation with this id</Link>}
    >
      Each call to the service is kept here. Trials in the form are not.
    </Empty>
  );
  return (
    <Card title="Evaluations" actions={actions}>
      <Loaded query={query}>
        {({ pages }) => {
          const evaluations = pages.flatMap((page) => page.evaluations);
          return (
            <div aria-busy={query.isPlaceholderData}>
              {evaluations.length === 0 ? nothing : <Rows evaluations={evaluations} namesModel={!model} />}
            </div>
          );
        }}
      </Loaded>
      {query.data && <ErrorNote error={query.error} />}
      <Older of={query} />
    </Card>
  );
}

const Rows = ({ evaluations, namesModel }: { evaluations: Logged[]; namesModel: boolean }) => (
  <Table layout="fixed" verticalSpacing={7}>
    <Headings of={{ Time: 190, ...(namesModel ? { Model: 140 } : { Version: 84 }), Inputs: "auto", Answer: "30%" }} />
    <Table.Tbody>
      {evaluations.map(({ id, time, model, number, inputs, outputs, failed, trial }) => {
        const answers = Object.values(outputs);
        return (
          <Table.Tr key={id} className="linked-row">
            <Table.Td>
              <Link href={path`/log/${id}`}>{moment(time)}</Link>
            </Table.Td>
            <Table.Td className="clipped">
              {namesModel && model} <span className="soft">v{number}</span>
            </Table.Td>
            <Table.Td className="clipped soft">{briefFields(inputs)}</Table.Td>
            <Table.Td className="clipped">
              {trial && <Tag tone="plain">Trial</Tag>} {failed && <Tag tone="bad">Error</Tag>}{" "}
              {brief(answers.length === 1 ? answers[0] : outputs)}
            </Table.Td>
          </Table.Tr>
        );
      })}
    </Table.Tbody>
  </Table>
);
