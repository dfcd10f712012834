// The design view: a model's parts on the left, the open one in the middle, and the form that tries it on the right.
import "../styles/values.css";
import "../styles/boxes.css";
import "../styles/tables.css";
import "../styles/trial.css";
import "../styles/workspace.css";
import { useQuery } from "@tanstack/react-query";
import { FileCode, SearchX } from "lucide-react";
import { useId, useRef, useState } from "react";
import { Link, useSearch } from "wouter";
import { ChecksProvider } from "../checks/checks.tsx";
import { Findings } from "../checks/findings.tsx";
import { RemovalProvider } from "../forms/removal.tsx";
import { READERS, WithVersions } from "../models/head.tsx";
import { call, path } from "../service/client.ts";
import { sourceQuery, useMay, versionsQuery } from "../service/queries.ts";
import type { Values, Versions } from "../service/replies.ts";
import { onDemand } from "../shell/on-demand.tsx";
import { Boundary, Empty, Loaded, Loading, messageOf } from "../shell/states.tsx";
import { TrialPanel } from "../trial/panel.tsx";
import { TrialProvider } from "../trial/trial.tsx";
import { hasBackup, readBackup } from "./backup.ts";
import { DraftProvider, useDraft } from "./draft.tsx";
import { LoadedProvider } from "./loaded.tsx";
import { Outline } from "./outline.tsx";
import { OwnerView } from "./owner.tsx";
import { usePlaces } from "./places.ts";
import { useFollowRenames } from "./rename.tsx";
import { Toolbar } from "./toolbar.tsx";
import { Types } from "./types.tsx";

const Graph = onDemand(() => import("../editor/graph.tsx"));
const Served = onDemand(() => import("../trial/served.tsx"));
const Tests = onDemand(() => import("../tests/tests.tsx"));
const TextView = onDemand(() => import("./text.tsx"));

export default function Workspace({ model }: { model: string }) {
  // The rules stay open when the user signs in again with a lesser key, since they may hold unsaved work.
  const hasRead = useRef(false);
  if (useMay(...READERS)) hasRead.current = true;
  return useMay("evaluate") && !hasRead.current ? <Served model={model} /> : <Design model={model} />;
}

function Design({ model }: { model: string }) {
  // Which version is the latest must not come from the cache.
  const { isFetchedAfterMount } = useQuery(versionsQuery(model));
  return (
    <WithVersions model={model}>
      {(versions) => (isFetchedAfterMount ? <Opened model={model} versions={versions} /> : <Loading />)}
    </WithVersions>
  );
}

const NO_INPUTS: Values = {};

function Opened({ model, versions }: { model: string; versions: Versions }) {
  const latest = versions.versions.find(({ version }) => version === versions.latest)!;
  const wanted = Number(new URLSearchParams(useSearch()).get("version"));
  // Saving moves on to a new version without opening it anew, and a colleague's saving moves nothing.
  const number = wanted || latest.number;
  // A tab that is reloaded goes back to its unsaved work, although a colleague may have saved since.
  const [start] = useState(() => wanted || (versions.versions.find((each) => hasBackup(model, each)) ?? latest).number);
  const open = useRef({ wanted, first: start, now: start, count: 0 });
  if (wanted !== open.current.wanted) {
    const isOther = number !== open.current.now;
    open.current = isOther
      ? { wanted, first: number, now: number, count: open.current.count + 1 }
      : { ...open.current, wanted };
  }
  const { first, count } = open.current;
  const source = useQuery(sourceQuery(model, first));
  const example = useQuery({
    queryKey: ["example", model, first],
    queryFn: () => call<"describe-model">(path`/models/${model}`, { query: { version: first }, exact: true }),
    staleTime: "static",
  });
  const backup = useQuery({
    // Each opening reads it anew, since the work may have been saved or discarded since the last.
    queryKey: ["backup", model, first, useId(), count],
    queryFn: () => readBackup(model, source.data!),
    enabled: source.data !== undefined,
    staleTime: "static",
    gcTime: 0,
  });
  if (example.isPending || (source.data && backup.isPending)) return <Loading />;
  return (
    <Loaded query={source}>
      {(version) => (
        <DraftProvider key={count} id={model} version={version} backup={backup.data}>
          <Toolbar versions={versions} onSaved={(now) => Object.assign(open.current, { now })} />
          {/* Whatever fails below, the draft can still be undone, saved and downloaded. */}
          <Boundary>
            <LoadedProvider>
              <ChecksProvider>
                <TrialProvider example={example.data?.example ?? NO_INPUTS} timeZone={example.data?.timeZone}>
                  <div className="workspace">
                    <Outline />
                    <Stage />
                    <Boundary>
                      <TrialPanel />
                    </Boundary>
                  </div>
                </TrialProvider>
              </ChecksProvider>
            </LoadedProvider>
          </Boundary>
        </DraftProvider>
      )}
    </Loaded>
  );
}

function Stage() {
  const { view, open } = usePlaces();
  const { fault } = useDraft().draft;
  useFollowRenames();
  return (
    <div className="stage">
      <Boundary key={`${view} ${open?.id}`}>
        <RemovalProvider>
          <View />
        </RemovalProvider>
      </Boundary>
      {!fault && <Findings />}
    </div>
  );
}

function View() {
  const { fault, isUnread } = useDraft().draft;
  const { view, open, text } = usePlaces();
  if (view === "text") return <TextView />;
  if (isUnread) return <Loading />;
  if (fault) {
    return (
      <Empty icon={FileCode} title="The text cannot be read" action={<Link href={text}>Mend the text</Link>}>
        {messageOf(fault)}
      </Empty>
    );
  }
  if (view === "graph") return <Graph />;
  if (view === "tests") return <Tests />;
  if (view === "types") return <Types />;
  return open ? <OwnerView owner={open} /> : <Empty icon={SearchX} title="This version has no such part" />;
}
