// Chooses the open version, and saves the draft as a new one.
import { ActionIcon, Button, Menu } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Redo2, Undo2 } from "lucide-react";
import { useCallback, useRef } from "react";
import { Link, useLocation, useRouter, useSearch } from "wouter";
import { DownloadMenu } from "../models/download.tsx";
import { ModelHead } from "../models/head.tsx";
import { call, path, ServiceFailure } from "../service/client.ts";
import { queryClient, refreshModels, sourceQuery, useMay } from "../service/queries.ts";
import type { Deployed, Versions } from "../service/replies.ts";
import { LeaveGuard } from "../shell/leaving.tsx";
import { notify } from "../shell/notices.tsx";
import { StatusTag, Tag } from "../shell/page.tsx";
import { Action, messageOf, Note } from "../shell/states.tsx";
import { counted, fromNow } from "../shell/words.ts";
import { Conflict } from "./conflict.tsx";
import { type Draft, sourceOf, useDraft } from "./draft.tsx";

const isConflict = (error: Error | null) => error instanceof ServiceFailure && error.code === "VERSION_CONFLICT";

export function Toolbar({ versions, onSaved }: { versions: Versions; onSaved(number: number): void }) {
  const { id, stored, draft, isChanged, undo, redo, noteSaved } = useDraft();
  const [location, navigate] = useLocation();
  const search = useSearch();
  const { base } = useRouter();
  const latest = versions.versions.find(({ version }) => version === versions.latest)!;
  const status = versions.versions.find(({ version }) => version === stored.version)?.status ?? "draft";
  // The latest version as the user knew it when the work began.
  const expected = useRef(latest.version);

  const save = useMutation({
    async mutationFn(saved: Draft) {
      const { number, version, errors } = await call<Deployed>(path`/models/${id}`, {
        method: "PUT",
        query: { expectedLatest: expected.current, dialect: stored.dialect },
        body: sourceOf(saved),
      });
      expected.current = version;
      const [next] = await Promise.all([queryClient.fetchQuery(sourceQuery(id, number)), refreshModels()]);
      noteSaved(next, saved);
      onSaved(number);
      const format = next.format === stored.format ? "" : ` It is stored as ${next.format.toUpperCase()}.`;
      if (errors > 0) notify(`Saved version ${number}, with ${counted(errors, "error")}.${format}`, "warn");
      else notify(`Saved version ${number}.${format}`);
      return number;
    },
    onError: (error) => (isConflict(error) ? refreshModels() : notify(messageOf(error), "bad")),
  });
  const start = () =>
    save.mutate(draft, {
      onSuccess: (number) =>
        search && navigate(`${location}?version=${number}`, { replace: true, state: { isSaved: true } }),
    });

  // Saving pins the imports anew, so it may change a version whose text is the same.
  const hasImports = draft.definitions.imports.length > 0;
  const obstacle = draft.fault ? "The text cannot be read." : !isChanged && !hasImports && "Nothing has changed.";
  const maySave = useMay("deploy") && !obstacle && !save.isPending;
  useHotkeys([["mod+S", () => maySave && start()]], [], true);

  const keeps = useCallback(
    ({ pathname, searchParams }: URL) =>
      pathname.replace(/\/(?:types|text|logic\/.*)$/, "") === base + path`/models/${id}` &&
      Number(searchParams.get("version") ?? stored.number) === stored.number,
    [base, id, stored.number],
  );

  const state = (
    <>
      <VersionMenu versions={versions} number={stored.number} address={location} />
      {isChanged ? <Tag tone="warn">Unsaved</Tag> : <StatusTag status={status} />}
    </>
  );
  return (
    <>
      <ModelHead model={id} tab="Design" state={state}>
        <ActionIcon aria-label="Undo" title="Undo" disabled={!undo} onClick={undo}>
          <Undo2 size={16} />
        </ActionIcon>
        <ActionIcon aria-label="Redo" title="Redo" disabled={!redo} onClick={redo}>
          <Redo2 size={16} />
        </ActionIcon>
        <DownloadMenu name={id} label="Download" source={() => sourceOf(draft)} />
        {status !== "active" && !isChanged && stored.errors === 0 ? (
          <Button component={Link} href={path`/models/${id}/review/${stored.number}`}>
            Review and activate
          </Button>
        ) : (
          <Action needs="deploy" unless={obstacle} loading={save.isPending} onClick={start}>
            Save draft
          </Action>
        )}
      </ModelHead>
      {latest.version !== stored.version && !save.isPending && (
        <Note
          tone="accent"
          action={<Link href={`${location}?version=${latest.number}`}>Open version {latest.number}</Link>}
        >
          This is not the latest version. {latest.deployedBy.name} saved version {latest.number}{" "}
          {fromNow(latest.deployedAt)}.
        </Note>
      )}
      {isChanged && <LeaveGuard keeps={keeps} />}
      {isConflict(save.error) && (
        <Conflict
          theirs={latest}
          onClose={save.reset}
          onSave={() => {
            expected.current = latest.version;
            start();
          }}
        />
      )}
    </>
  );
}

const VersionMenu = ({ versions, number, address }: { versions: Versions; number: number; address: string }) => (
  <Menu position="bottom-start">
    <Menu.Target>
      <Button variant="default" size="compact-xs" h={24} flex="none" rightSection={<ChevronDown size={13} />}>
        Version {number}
      </Button>
    </Menu.Target>
    <Menu.Dropdown mah={360} style={{ overflowY: "auto" }}>
      {versions.versions.map((each) => (
        <Menu.Item
          key={each.number}
          component={Link}
          href={`${address}?version=${each.number}`}
          rightSection={<StatusTag status={each.status} />}
        >
          Version {each.number} <span className="soft">· {fromNow(each.deployedAt)}</span>
        </Menu.Item>
      ))}
    </Menu.Dropdown>
  </Menu>
);
