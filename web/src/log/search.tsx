// Searches past evaluations. The filters are in the address, so that a search can be shared.
import { Button, NativeSelect, Table, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { RefreshCw, ScrollText, Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { call, path } from "../service/client.ts";
import { queryClient } from "../service/queries.ts";
import type { Logged } from "../service/replies.ts";
import { Card, Tag } from "../shell/page.tsx";
import { Empty, ErrorNote, Loaded } from "../shell/states.tsx";
import { moment } from "../shell/words.ts";
import { brief, briefFields } from "../trial/value.tsx";

const HOUR = 3_600_000;
const PERIODS = [
  { value: "", label: "All time", length: 0 },
  { value: "hour", label: "Last hour", length: HOUR },
  { value: "day", label: "Last 24 hours", length: 24 * HOUR },
  { value: "week", label: "Last 7 days", length: 7 * 24 * HOUR },
  { value: "month", label: "Last 30 days", length: 30 * 24 * HOUR },
  { value: "range", label: "Between dates", length: 0 },
];

export function useFilters() {
  const [params, setParams] = useSearchParams();
  const get = (name: string) => params.get(name) ?? "";
  function set(name: string, value: string) {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  /** As of now, and with days in the reader's time zone. */
  function span(): { from?: string; to?: string } {
    const { value, length } = PERIODS.find((each) => each.value === get("period")) ?? PERIODS[0];
    const edge = (name: string, time: string) => new Date(`${get(name)}T${time}`).toJSON() ?? undefined;
    if (value === "range") return { from: edge("from", "00:00:00"), to: edge("to", "23:59:59.999") };
    return length > 0 ? { from: new Date(Date.now() - length).toISOString() } : {};
  }
  const bind = (name: string) => ({
    size: "xs" as const,
    value: get(name),
    onChange: (event: { target: { value: string } }) => set(name, event.target.value),
  });
  return { get, bind, span, period: ["period", "from", "to"].map(get) };
}

export function PeriodFilter() {
  const { get, bind } = useFilters();
  const refresh = () => queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey.includes("log") });
  return (
    <>
      <NativeSelect
        aria-label="Period"
        data={PERIODS.map(({ value, label }) => ({ value, label }))}
        {...bind("period")}
      />
      {get("period") === "range" && (
        <>
          <TextInput type="date" aria-label="First day" {...bind("from")} />
          <TextInput type="date" aria-label="Last day" {...bind("to")} />
        </>
      )}
      <Button variant="default" leftSection={<RefreshCw size={13} />} onClick={refresh}>
        Refresh
      </Button>
    </>
  );
}

const looksLikeId = (text: string) => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(text);

export function LogSearch({ model, filters }: { model?: string; filters?: ReactNode }) {
  const { get, bind, span, period } = useFilters();
  const [outcome] = useDebouncedValue(get("outcome").trim(), 250);
  const query = useInfiniteQuery({
    queryKey: ["log", model, outcome, period],
    queryFn: ({ pageParam: after, signal }) =>
      call<{ evaluations: Logged[]; nextCursor?: string }>("/evaluations", {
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
      <TextInput
        type="search"
        w={220}
        aria-label="Outcome"
        placeholder="An outcome, or an id"
        leftSection={<Search size={13} />}
        {...bind("outcome")}
      />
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
          return evaluations.length === 0 ? nothing : <Rows evaluations={evaluations} namesModel={!model} />;
        }}
      </Loaded>
      {query.data && <ErrorNote error={query.error} />}
      {query.hasNextPage && (
        <Button
          variant="subtle"
          fullWidth
          size="sm"
          loading={query.isFetchingNextPage}
          onClick={() => query.fetchNextPage()}
        >
          Show older
        </Button>
      )}
    </Card>
  );
}

const Rows = ({ evaluations, namesModel }: { evaluations: Logged[]; namesModel: boolean }) => (
  <Table layout="fixed" verticalSpacing={7}>
    <Table.Thead>
      <Table.Tr>
        <Table.Th w={190}>Time</Table.Th>
        <Table.Th w={namesModel ? 140 : 84}>{namesModel ? "Model" : "Version"}</Table.Th>
        <Table.Th>Inputs</Table.Th>
        <Table.Th w="30%">Answer</Table.Th>
      </Table.Tr>
    </Table.Thead>
    <Table.Tbody>
      {evaluations.map(({ id, time, model, number, inputs, outputs, failed }) => {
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
              {failed && <Tag tone="bad">Error</Tag>} {brief(answers.length === 1 ? answers[0] : outputs)}
            </Table.Td>
          </Table.Tr>
        );
      })}
    </Table.Tbody>
  </Table>
);
