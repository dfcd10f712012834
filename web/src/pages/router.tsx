// Tries the intent router on a typed request.

import { Button, Checkbox, Group, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Signpost } from "lucide-react";
import { useState } from "react";
import { call } from "../service/client.ts";
import { Card, Figure, Page } from "../shell/page.tsx";
import { Needs } from "../shell/permissions.tsx";
import { Empty, Loaded } from "../shell/states.tsx";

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
    <Page
      title="Router"
      about="What should an assistant do with a request? The router only decides; nothing is carried out."
    >
      <Needs any={["evaluate"]} to="call the router">
        <Trial />
      </Needs>
    </Page>
  );
}

function Trial() {
  const [typed, setText] = useState("");
  const [hasPicture, setPicture] = useState(false);
  const [text] = useDebouncedValue(typed.trim(), 150);
  const query = useQuery({
    queryKey: ["route", text, hasPicture],
    queryFn: () => call<"route-request">("/route", { body: { text, needs_vision: hasPicture || undefined } }),
    enabled: text !== "",
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Card>
        <div className="padded">
          <TextInput
            label="Request"
            size="md"
            autoFocus
            value={typed}
            onChange={(event) => setText(event.target.value)}
          />
          <Checkbox
            size="xs"
            label="The user is showing a screen or a picture"
            checked={hasPicture}
            onChange={(event) => setPicture(event.target.checked)}
          />
          <Group gap={6}>
            {SAMPLES.map((sample) => (
              <Button key={sample} variant="default" radius="xl" fw={400} onClick={() => setText(sample)}>
                {sample}
              </Button>
            ))}
          </Group>
        </div>
      </Card>
      {text === "" ? (
        <Empty icon={Signpost} title="Type a request, or pick one" />
      ) : (
        <Loaded query={query}>
          {(routed) => (
            <>
              <div className="figures" aria-live="polite" aria-busy={query.isPlaceholderData}>
                <Figure label="Route" tone="accent" about={ROUTES[routed.route]}>
                  {routed.route}
                </Figure>
                <Figure label="Confidence" about={routed.reason_code.replaceAll("_", " ")}>
                  {(routed.confidence * 100).toFixed(1)}%
                </Figure>
                <Figure label="Risk" tone={RISKS[routed.risk]}>
                  {routed.risk}
                </Figure>
                <Figure label="Needs to see">{routed.needs_vision ? "yes" : "no"}</Figure>
              </div>
              <Card title="The reply" about="As POST /v1/route gives it.">
                <pre className="padded">{JSON.stringify(routed, null, 2)}</pre>
              </Card>
            </>
          )}
        </Loaded>
      )}
    </>
  );
}
