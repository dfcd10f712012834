// Corrects a router's answer, and lists the examples that the router has been given.

import { Group, NativeSelect, Table } from "@mantine/core";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, path } from "../service/client.ts";
import { paged, queryClient, useMay } from "../service/queries.ts";
import type { Replies } from "../service/replies.ts";
import { ListTable, Older } from "../shell/lists.tsx";
import { Ago, Card } from "../shell/page.tsx";
import { Action } from "../shell/permissions.tsx";
import { ErrorNote, Loaded, Note } from "../shell/states.tsx";
import { count, inWords } from "../shell/words.ts";

export type RouterSummary = Replies["list-routers"]["routers"][number];

const PAGE_SIZE = 20;
const UPLOADED = "This router was uploaded as a file. Deploy its examples to train it here.";

const refresh = () => queryClient.invalidateQueries({ queryKey: ["routers"] });
const train = (id: string) => call<"train-router">(path`/routers/${id}/train`, { body: {} });

const Warnings = ({ of }: { of: Replies["train-router"] | undefined }) =>
  of?.diagnostics.map((warning) => (
    <Note key={warning.message} tone="warn">
      {inWords(warning)}
    </Note>
  ));

export function Correction({ router, text, given }: { router: RouterSummary; text: string; given: string }) {
  const [route, setRoute] = useState("");
  const trains = useMay("activate") && router.origin !== "file";
  const correction = useMutation({
    async mutationFn(route: string) {
      await call<"add-route-examples">(path`/routers/${router.id}/examples`, { body: { examples: [{ text, route }] } });
      return trains ? train(router.id) : undefined;
    },
    onSettled: refresh,
  });
  return (
    <Card title="Wrong route?" about={`Say where “${text}” belongs. The text is stored as an example.`}>
      <div className="padded">
        <Group align="end" gap="xs">
          <NativeSelect
            label="The right route"
            miw={180}
            data={[{ value: "", label: "Choose…" }, ...router.routes.filter((each) => each !== given)]}
            value={route}
            onChange={(event) => setRoute(event.target.value)}
          />
          <Action
            needs="deploy"
            size="sm"
            unless={route === "" && "Choose the right route first."}
            loading={correction.isPending}
            onClick={() => correction.mutate(route)}
          >
            {trains ? "Correct and train" : "Add the correction"}
          </Action>
        </Group>
        <ErrorNote error={correction.error} />
        {correction.isSuccess && (
          <Note tone="good">
            {correction.data
              ? "The router has been trained with the correction."
              : "The correction is stored. It counts once the router is trained."}
          </Note>
        )}
        <Warnings of={correction.data} />
      </div>
    </Card>
  );
}

export function Examples({ router }: { router: RouterSummary }) {
  const route = path`/routers/${router.id}/examples`;
  const query = useInfiniteQuery({
    queryKey: ["routers", router.id, "examples"],
    ...paged<"list-route-examples">(route, PAGE_SIZE),
  });
  const training = useMutation({ mutationFn: train, onSettled: refresh });
  const removal = useMutation({
    mutationFn: (id: string) => call<"remove-route-example">(route + path`/${id}`, { method: "DELETE" }),
    onSettled: refresh,
  });
  const button = (
    <Action
      needs="activate"
      size="compact-xs"
      h={24}
      unless={router.origin === "file" && UPLOADED}
      loading={training.isPending}
      onClick={() => training.mutate(router.id)}
    >
      Train
    </Action>
  );
  return (
    <>
      {router.needsTraining && (
        <Note tone="accent" action={button}>
          {router.routes.length > 0
            ? "The examples have changed since the router was trained."
            : "The examples count once the router is trained."}
        </Note>
      )}
      <ErrorNote error={training.error ?? removal.error} />
      <Warnings of={training.data} />
      <Card title="Examples" about={`${count(router.examples)} in all, newest first.`}>
        <Loaded query={query}>
          {({ pages }) => (
            <ListTable of={{ Text: "45%", Route: "15%", Added: "25%", Actions: "15%" }}>
              {pages
                .flatMap(({ examples }) => examples)
                .map(({ id, text, route, time, by }) => (
                  <Table.Tr key={id}>
                    <Table.Td>{text}</Table.Td>
                    <Table.Td>{route}</Table.Td>
                    <Table.Td>
                      <span>
                        <Ago time={time} /> by {by.name}
                      </span>
                    </Table.Td>
                    <Table.Td align="right">
                      <Action
                        needs="deploy"
                        variant="default"
                        aria-label={`Remove “${text}”`}
                        onClick={() => removal.mutate(id)}
                      >
                        Remove
                      </Action>
                    </Table.Td>
                  </Table.Tr>
                ))}
            </ListTable>
          )}
        </Loaded>
        <Older of={query} />
      </Card>
    </>
  );
}
