// Charts a pasted table.
import { Button, Group, NativeSelect, Textarea } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { ChartColumn, Download } from "lucide-react";
import { useState } from "react";
import { call } from "../service/client.ts";
import { ChartFrame, useChart } from "../shell/chart.tsx";
import { Card, Page } from "../shell/page.tsx";
import { Needs } from "../shell/permissions.tsx";
import { saveFile } from "../shell/save-file.ts";
import { Empty } from "../shell/states.tsx";

const TYPES = ["bar", "line", "area", "scatter", "heatmap", "treemap", "sunburst", "sankey", "chord", "choropleth"];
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
  // Columns that were chosen for another table mean nothing in this one.
  const choices = chosen?.header === header ? chosen.choices : {};
  const frame = useChart([table, choices], 420, (look, signal) =>
    call<"chart-table">("/charts/table", { body: { table, ...choices, ...look }, signal }),
  );
  const { columns = [], chart } = frame.query.data ?? {};
  const select = (name: string, label: string, options: string[]) => (
    <NativeSelect
      key={name}
      size="xs"
      w={150}
      label={label}
      data={[{ value: "", label: "Automatic" }, ...options]}
      value={choices[name] ?? ""}
      onChange={({ target }) => setChosen({ header, choices: { ...choices, [name]: target.value || undefined } })}
    />
  );
  return (
    <>
      <header>
        <Group gap="xs">
          {select("type", "Chart", TYPES)}
          {Object.entries(CHANNELS).map(([name, label]) => select(name, label, columns))}
        </Group>
        {chart?.status === "ok" && (
          <Button
            variant="default"
            flex="none"
            mt="auto"
            leftSection={<Download size={14} />}
            onClick={() => saveFile("chart.svg!", chart.svg!)}
          >
            SVG
          </Button>
        )}
      </header>
      <ChartFrame {...frame} />
    </>
  );
}
