// Charts a pasted table.
import { Button, Group, NativeSelect, Stack, Textarea, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { ChartColumn, Download } from "lucide-react";
import { useState } from "react";
import { call } from "../service/client.ts";
import { ChartFrame, useChart } from "../shell/chart.tsx";
import { Card, Page } from "../shell/page.tsx";
import { Needs } from "../shell/permissions.tsx";
import { saveFile } from "../shell/save-file.ts";
import { Empty, Note } from "../shell/states.tsx";
import { inWords, sentence } from "../shell/words.ts";

/** The types and patterns that need no more choices than this page has. */
const TYPES = {
  bar: "Bars",
  line: "Lines",
  area: "Areas",
  scatter: "Scatter plot",
  heatmap: "Heatmap",
  treemap: "Treemap",
  sunburst: "Sunburst",
  sankey: "Sankey",
  chord: "Chord",
  choropleth: "Map",
  histogram: "Histogram",
  waterfall: "Waterfall",
  "correlation-matrix": "Correlations",
  "sparkline-grid": "Sparklines",
  "facet-small-multiples-line": "Small multiples",
  "layered-line-area": "Line and area",
  "target-band-line": "Target band",
};
/** How text in a table may be meant, for each setting: its label, and the value and the words of each reading. */
const FORMATS = {
  decimal: ["Numbers", { ".": "Decimal point: 1,234.5", ",": "Decimal comma: 1.234,5" }],
  dateOrder: ["Dates", { dmy: "Day first", mdy: "Month first", ymd: "Year first" }],
  yearsFrom: ["Two-digit years", { 1950: "1950 to 2049", 1900: "1900 to 1999", 2000: "2000 to 2099" }],
} as const;
const CHANNELS = { x: "Across", y: "Up", color: "Colour" };
const SAMPLE = `Month,Region,Revenue
2026-01,North,42000
2026-01,South,31500
2026-02,North,45800
2026-02,South,36200
2026-03,North,44100
2026-03,South,41900
2026-04,North,51300
2026-04,South,47400`;

const labelled = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }));

export default function ChartPage() {
  const [typed, setTable] = useState("");
  const [table] = useDebouncedValue(typed, 300);
  const sample = (
    <Button variant="default" onClick={() => setTable(SAMPLE)}>
      Use a sample
    </Button>
  );
  return (
    <Page title="Charts" about="Paste a table, and Ruling picks a chart that suits it.">
      <Needs any={["evaluate", "read-log"]} to="draw charts">
        <Textarea
          label="Table"
          placeholder="Cells copied from a spreadsheet, or CSV. The first row names the columns."
          classNames={{ input: "mono" }}
          rows={9}
          resize="vertical"
          autoFocus
          spellCheck={false}
          value={typed}
          onChange={(event) => setTable(event.target.value)}
        />
        <Card>
          {table.trim() ? (
            <TableChart table={table} />
          ) : (
            <Empty icon={ChartColumn} title="No table yet" action={sample} />
          )}
        </Card>
      </Needs>
    </Page>
  );
}

function TableChart({ table }: { table: string }) {
  const header = table.trimStart().split("\n", 1)[0];
  const [chosen, setChosen] = useState<{ header: string; choices: Record<string, string | undefined> }>();
  // What was chosen for another table means nothing in this one.
  const choices = chosen?.header === header ? chosen.choices : {};
  const choose = (name: string, value: string) =>
    setChosen({ header, choices: { ...choices, [name]: value || undefined } });
  const [title, setTitle] = useState("");
  const [name] = useDebouncedValue(title.trim() || undefined, 300);
  const body = { table, name, ...choices, yearsFrom: choices.yearsFrom && Number(choices.yearsFrom) };
  const frame = useChart([body], 420, async (look, signal) => {
    const reply = await call<"chart-table">("/charts/table", { body: { ...body, ...look }, signal });
    // The page offers the readings as buttons, in place of the hint, which names a key of the request.
    if (reply.ambiguous && reply.chart.status === "error") reply.chart.errors[0].hint = undefined;
    return reply;
  });
  const { columns = [], notes = [], ambiguous, chart } = frame.query.data ?? {};
  const select = (key: string, label: string, options: (string | { value: string; label: string })[]) => (
    <NativeSelect
      key={key}
      size="xs"
      miw={140}
      maw={200}
      label={label}
      data={[{ value: "", label: "Automatic" }, ...options]}
      value={choices[key] ?? ""}
      onChange={({ target }) => choose(key, target.value)}
    />
  );
  // A format can be changed once it has been chosen, or where a note may tell of one that was presumed.
  const formats = Object.entries(FORMATS).filter(([key]) => choices[key] || (notes.length > 0 && key !== "dateOrder"));
  const remarks = [...notes.map(sentence), ...(chart?.warnings.map(inWords) ?? [])];
  return (
    <>
      <header>
        <Group gap="xs">
          <TextInput
            size="xs"
            w={140}
            label="Title"
            maxLength={200}
            value={title}
            onChange={({ target }) => setTitle(target.value)}
          />
          {select("type", "Chart", labelled(TYPES))}
          {Object.entries(CHANNELS).map(([key, label]) => select(key, label, [...new Set(columns)].filter(Boolean)))}
          {formats.map(([key, [label, readings]]) => select(key, label, labelled(readings)))}
        </Group>
        {chart?.status === "ok" && (
          <Button
            variant="default"
            flex="none"
            mt="auto"
            leftSection={<Download size={14} />}
            onClick={() => saveFile("chart.svg", chart.svg!)}
          >
            SVG
          </Button>
        )}
      </header>
      {remarks.length > 0 && (
        <Stack gap="xs" px="md" pt="sm" role="group" aria-label="How the table was read">
          <Note tone="warn">{...remarks.map((remark) => <div>{remark}</div>)}</Note>
        </Stack>
      )}
      <ChartFrame {...frame} />
      {ambiguous && (
        <Group gap="xs" px="md" pb="md" justify="center" role="group" aria-label="Which is meant?">
          Which is meant?
          {Object.entries(FORMATS[ambiguous][1]).map(([value, words]) => (
            <Button key={value} variant="default" size="xs" onClick={() => choose(ambiguous, value)}>
              {words}
            </Button>
          ))}
        </Group>
      )}
    </>
  );
}
