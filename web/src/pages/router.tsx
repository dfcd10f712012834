// Tries a router on a typed request, and corrects its answer.

import { Button, Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Signpost } from "lucide-react";
import { useState } from "react";
import { call, path } from "../service/client.ts";
import { useMay } from "../service/queries.ts";
import type { Replies } from "../service/replies.ts";
import { Card, Figure, Page } from "../shell/page.tsx";
import { Needs } from "../shell/permissions.tsx";
import { Empty, ErrorNote, Loaded } from "../shell/states.tsx";
import { Correction, Examples, type RouterSummary } from "./router-examples.tsx";

const ASSISTANT = "assistant";
const ROUTES = {
  dialogue: "Answer in conversation",
  hermes: "Act on the computer",
  image: "Make a picture",
  video: "Make a video",
  cancel: "Stop what is running",
  clarify: "Ask what is meant",
};
const RISKS = { low: "good", medium: "warn", high: "bad" } as const;
const SAMPLES = [
  "Why is the sky blue?",
  "Delete the old invoices folder",
  "Draw a lighthouse at dusk",
  "Was steht auf meinem Bildschirm?",
  "Never mind, stop",
];

export default function RouterPage() {
  return (
    <Page title="Router" about="Where should a request go? The router only decides; nothing is carried out.">
      <Needs any={["evaluate"]} to="call the router">
        <Routers />
      </Needs>
    </Page>
  );
}

function Routers() {
  const query = useQuery({ queryKey: ["routers"], queryFn: () => call<"list-routers">("/routers") });
  const [chosen, choose] = useState(ASSISTANT);
  const maySeeExamples = useMay("deploy", "activate");
  return (
    <Loaded query={query}>
      {({ routers }) => {
        const router = routers.find(({ id }) => id === chosen) ?? routers[0];
        return (
          <>
            {routers.length > 1 && (
              <NativeSelect
                label="Router"
                maw={280}
                data={routers.map(({ id }) => id)}
                value={router.id}
                onChange={(event) => choose(event.target.value)}
              />
            )}
            {router.routes.length > 0 ? (
              <Trial key={router.id} router={router} />
            ) : (
              <Empty icon={Signpost} title="This router has not been trained yet" />
            )}
            {maySeeExamples && router.examples + Number(router.needsTraining) > 0 && (
              <Examples key={`examples of ${router.id}`} router={router} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

/**
 * A request is sent only when the user asks, since the service may pay a language model for the answer. The reply is
 * shown only until the request is changed.
 */
function Trial({ router }: { router: RouterSummary }) {
  const isAssistant = router.id === ASSISTANT;
  const route = isAssistant ? "/route" : path`/routers/${router.id}/route`;
  const [typed, setText] = useState("");
  const [hasPicture, setPicture] = useState(false);
  const trial = useMutation({
    mutationFn: (text: string) =>
      call<"route-with-router">(route, { body: { text, needs_vision: hasPicture || undefined } }),
  });
  function ask(text: string) {
    if (trial.isPending) return;
    setText(text);
    if (text.trim() !== "") trial.mutate(text.trim());
  }
  return (
    <>
      <Card>
        <form
          className="padded"
          onSubmit={(event) => {
            event.preventDefault();
            ask(typed);
          }}
        >
          <Group align="end" wrap="nowrap" gap="xs">
            <TextInput
              label="Request"
              size="md"
              flex={1}
              autoFocus
              value={typed}
              onChange={(event) => {
                setText(event.target.value);
                trial.reset();
              }}
            />
            <Button type="submit" size="md" loading={trial.isPending}>
              Route
            </Button>
          </Group>
          {isAssistant && (
            <>
              <Checkbox
                size="xs"
                label="The user is showing a screen or a picture"
                checked={hasPicture}
                onChange={(event) => {
                  setPicture(event.target.checked);
                  trial.reset();
                }}
              />
              <Group gap={6}>
                {SAMPLES.map((sample) => (
                  <Button key={sample} variant="default" radius="xl" fw={400} onClick={() => ask(sample)}>
                    {sample}
                  </Button>
                ))}
              </Group>
            </>
          )}
        </form>
      </Card>
      <ErrorNote error={trial.error} />
      {trial.isIdle && <Empty icon={Signpost} title="Type a request, and press Enter" />}
      <div className="figures" aria-live="polite">
        {trial.data && <Figures routed={trial.data} isAssistant={isAssistant} />}
      </div>
      {trial.isSuccess && (
        <>
          <Correction key={trial.submittedAt} router={router} text={trial.variables} given={trial.data.route} />
          <Card title="The reply" about={`As POST /v1${route} gives it.`}>
            <pre className="padded">{JSON.stringify(trial.data, null, 2)}</pre>
          </Card>
        </>
      )}
    </>
  );
}

function Figures({ routed, isAssistant }: { routed: Replies["route-with-router"]; isAssistant: boolean }) {
  const decision = isAssistant ? (routed as Replies["route-request"]) : undefined;
  return (
    <>
      <Figure label="Route" tone="accent" about={decision && ROUTES[decision.route]}>
        {routed.route}
      </Figure>
      <Figure label="Confidence" about={routed.reason_code.replaceAll("_", " ")}>
        {/* It is rounded down, so that only certainty shows as 100%. */}
        {routed.confidence.toLocaleString("en", { style: "percent", maximumFractionDigits: 1, roundingMode: "floor" })}
      </Figure>
      {decision && (
        <>
          <Figure label="Risk" tone={RISKS[decision.risk]}>
            {decision.risk}
          </Figure>
          <Figure label="Needs to see">{decision.needs_vision ? "yes" : "no"}</Figure>
        </>
      )}
    </>
  );
}
