// Chart requests and files of rows with odd values: each gives a sound picture, or a refusal that names its cause.
import { Readable } from "node:stream";
import { readChartRows } from "../../src/charts/from-file.ts";
import { requestFromRows } from "../../src/charts/from-rows.ts";
import { chartTypes, renderChart } from "../../src/charts/index.ts";
import { Refusal } from "../../src/charts/issues.ts";
import { patternTypes } from "../../src/charts/request.ts";
import { elementsOf } from "../charts/support.ts";
import { below, fuzz, perhapsDamaged, pick, some, unlessRefused } from "./fuzz.ts";

const columns: Record<string, () => unknown> = {
  Country: () => pick(["France", "Spain", "US", "Texas", "Total", "constructor", "a <b> & c", "长".repeat(40)]),
  Team: () => pick(["A", "B", "C", "Opening"]),
  Month: () => pick(["2026-01", "2026-02", "2026-03-15", "2025-Q4", "2026-01-01T10:00:00+02:00"]),
  Year: () => 2020 + below(4),
  Sales: () => pick([below(1000), below(1000), -below(50), 0, below(100) / 7]),
  Size: () => pick([1, 1, 2, 1e-9, 1e15, 1e299]),
  Margin: () => `${below(100)}%`,
  Low: () => below(10),
  lat: () => below(181) - 90,
  lon: () => below(361) - 180,
};
const odd = [null, "", "n/a", "1,200", "03/04/2026", true, -0.5, "__proto__"];
const maybe = <Value>(odds: number, make: () => Value) => (below(odds) === 0 ? make() : undefined);

function rowsOf() {
  const fields = Object.keys(columns).filter(() => below(3) > 0);
  const row = () => Object.fromEntries(fields.map((field) => [field, below(25) ? columns[field]() : pick(odd)]));
  return { fields, rows: [row(), ...some(pick([1, 12]), row)] };
}

function request() {
  const { fields, rows } = rowsOf();
  const binding = (...likely: string[]) => ({
    field: pick(
      below(3) && likely.some((each) => fields.includes(each))
        ? likely.filter((each) => fields.includes(each))
        : fields,
    ),
    aggregate: maybe(10, () => pick(["sum", "count", "average", "median", "distinct"])),
    scale: maybe(8, () => pick(["log", "sqrt", "band", "point", "diverging", "temporal"])),
    type: maybe(12, () => pick(["quantitative", "temporal", "ordinal", "nominal"])),
    timeUnit: maybe(20, () => pick(["year", "week", "second"])),
    sort: maybe(8, () => pick(["none", "descending", { field: pick(fields) }])),
    format: maybe(15, () => pick([".0%", "$,.2f", "%b", "d"])),
  });
  const encodings = {
    x: binding("Country", "Month", "Year"),
    y: binding("Sales", "Size", "Margin"),
    color: maybe(2, () => binding("Team")),
    ...Object.fromEntries(["size", "facet", "detail", "lower", "y2"].map((name) => [name, maybe(10, binding)])),
    measures: maybe(15, () => [pick(fields), pick(fields)]),
  };
  const mode = pick([
    { chartType: pick(chartTypes.slice(0, 5)), encodings },
    { pattern: `pattern:viz:${pick(Object.keys(patternTypes))}`, encodings },
    { pattern: `pattern:viz:${pick(Object.keys(patternTypes).slice(13))}`, encodings },
    {},
  ]);
  return { ...mode, rows };
}

async function assertSound(given: object, size = 0) {
  const sizes = [{}, { width: 300, height: 200 }, { width: 1, height: 900 }][size % 3];
  const output = await renderChart({ ...given, output: { svg: true, includeA11y: true, echarts: true, ...sizes } });
  const issues = [...output.warnings, ...(output.status === "error" ? output.errors : [])];
  const failure = issues.find(({ code }) => code === "RENDER_FAILED");
  if (failure) throw new Error(failure.message.replace(/^.*?: /, ""));
  const shown = JSON.stringify([issues, output.status === "ok" && [output.svg, output.a11y]]);
  const leak = /NaN|Infinity|undefined|\[object /.exec(shown);
  if (leak) throw new Error(shown.slice(Math.max(0, leak.index - 30), leak.index + 30));
  if (output.status === "ok") elementsOf(output.svg!);
}

fuzz(
  "chart requests",
  40,
  () => JSON.stringify(request()),
  (json) => assertSound(JSON.parse(json), json.length),
);

fuzz(
  "charts of files",
  30,
  () => {
    const { fields, rows } = rowsOf();
    const lines = [fields, ...rows.map(Object.values)].map((cells) => cells.join(";"));
    return `${pick([...chartTypes, ...chartTypes, ...Object.keys(patternTypes)])}\n${perhapsDamaged(lines.join("\n"))}`;
  },
  async (text) => {
    const [type, csv] = text.split(/\n(.*)/s);
    const read = await unlessRefused(() => readChartRows(Readable.from([Buffer.from(csv)])), csv);
    if (!read) return;
    const made = await requestFromRows(read.rows, { type, bindings: {} }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    if (made) await assertSound(made, text.length);
  },
);
