// `ruling chart`: draws a chart request, or a file of plain rows.
import { basename, extname } from "node:path";
import { type Command, Option } from "commander";
import type { Choices } from "../../charts/from-rows.ts";
import type { Binding, ChartOutput, ChartRequest } from "../../charts/index.ts";
import { didYouMean, RulingError } from "../../diagnostics/index.ts";
import type { ReadOptions } from "../../rows/source.ts";
import { checkChartPath, reportChartIssues, savePicture } from "../chart-file.ts";
import { positiveNumber, wholeNumber } from "../flag-values.ts";
import { examples } from "../output.ts";
import { addRowOptions } from "../row-options.ts";

interface Flags extends ReadOptions, Partial<Record<(typeof channels)[number], string>> {
  out?: string;
  type?: string;
  aggregate?: Binding["aggregate"];
  map?: Choices["map"];
  measures?: string[];
  select?: string[];
  projectedFrom?: string;
  title?: string;
  theme?: ChartRequest["theme"];
  brand?: string;
  width?: number;
  height?: number;
  scale?: number;
  json?: boolean;
}

const channels = ["x", "y", "color", "size", "facet", "lower", "upper", "y2"] as const;

export function define(command: Command): void {
  command
    .description("draw a chart request, or pick a chart for a file of rows")
    .argument(
      "<file>",
      'a JSON request, or rows in CSV, XLSX, JSON or JSON Lines; "-" for standard input; or a tokenCssRef, whose CSS is printed',
    )
    .option("-o, --out <file>", "an .svg or .png file; without it, or with -, the SVG goes to standard output")
    .option("-t, --type <type>", "a chart type such as bar, line or sankey, or a pattern such as histogram")
    .option("--x <column>", "the column along the x axis; for other types the names, sources or regions")
    .option("--y <column>", "the column along the y axis; for other types the values or targets")
    .option("--color <column>", "the column that colours the marks")
    .option("--size <column>", "the column that sizes points, bubbles or links")
    .option(
      "--facet <column>",
      "the column that splits the chart into panels, or that a drilldown breaks a bar down by",
    )
    .option("--lower <bound>", "the column or number at which a target band starts")
    .option("--upper <bound>", "the column or number at which a target band ends")
    .option("--y2 <column>", "the column at which a waterfall's bars end; they then start at --y")
    .option("--measures <columns...>", "the columns to correlate, to lay over an area, or to give a panel each")
    .option("--select <values...>", "what an interactive pattern selects at first: a category, or two ends on x")
    .option("--projected-from <value>", "the first value on x that is a forecast")
    .addOption(
      new Option("--aggregate <how>", "how the values of rows that share a place are combined").choices([
        "sum",
        "count",
        "average",
        "median",
        "min",
        "max",
        "distinct",
      ]),
    )
    .addOption(new Option("--map <name>", "the outline of a map").choices(["world", "us-states"]))
    .option("--title <text>", "the title; for rows, the file's name by default")
    .addOption(new Option("--theme <name>", "the colours; hc is high contrast").choices(["light", "dark", "hc"]))
    .option("--brand <file>", "a JSON file of your own colours and font")
    .option("--width <pixels>", "the exact width", wholeNumber)
    .option("--height <pixels>", "the exact height", wholeNumber)
    .option("--scale <factor>", "the pixels of a PNG for each of those, such as 2 for print", positiveNumber())
    .option("--json", "print the chart output as JSON");
  addRowOptions(command)
    .addHelpText(
      "after",
      examples(
        "ruling chart sales.csv --out sales.png",
        "ruling chart sales.xlsx --type bar --x region --y revenue --out regions.svg",
        "ruling chart request.json --json",
      ),
    )
    .action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  const out = flags.out === "-" ? undefined : flags.out;
  const { isTokenCssRef } = await import("../../charts/style/brands.ts");
  if (isTokenCssRef(path)) return printTokens(path, flags);
  if (out !== undefined) checkChartPath(out);
  const { renderChart } = await import("../../charts/render.ts");
  const { Refusal } = await import("../../charts/issues.ts");
  let output: ChartOutput;
  try {
    output = await renderChart(await requestOf(path, flags));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    output = { status: "error", errors: error.issues, warnings: [], output: { compact: true } };
  }
  if (output.status === "error") process.exitCode = 1;
  else if (out !== undefined) await savePicture(output, out, flags.scale);
  else if (!flags.json) process.stdout.write(output.svg!);

  if (flags.json) process.stdout.write(`${JSON.stringify(output, null, 2)}\n`);
  else {
    reportChartIssues(output);
    if (output.status === "ok" && out)
      console.error([output.a11yDescription, ...(output.suggestion?.rationale ?? [])].join("\n"));
  }
}

async function printTokens(ref: string, { brand }: Flags): Promise<void> {
  const { tokenCssAt } = await import("../../charts/style/brands.ts");
  if (brand) await (await import("../chart-input.ts")).readBrandFile(brand, undefined);
  const css = tokenCssAt(ref);
  if (!css)
    throw new RulingError(
      "usage",
      `no brand has the tokens "${ref}"`,
      {},
      "give the --brand that the chart was drawn with",
    );
  process.stdout.write(css);
}

async function requestOf(path: string, flags: Flags): Promise<ChartRequest> {
  const { readBrandFile, readChartInput } = await import("../chart-input.ts");
  const type = await typeOf(flags);
  const bounds: { lower?: number; upper?: number } = {};
  for (const name of ["lower", "upper"] as const)
    if (/^-?\d*\.?\d+$/.test(flags[name] ?? "")) bounds[name] = Number(flags[name]);
  const bound = channels.filter((name) => flags[name] !== undefined && !(name in bounds));
  const named = [...bound.map((name) => flags[name]!), ...(flags.measures ?? [])];
  const input = await readChartInput(path, flags, named);
  const bindings: Choices["bindings"] = {};
  for (const name of bound) bindings[name] = { field: input.fieldFor(flags[name]!) };
  const measures = flags.measures?.map(input.fieldFor);
  const [rowFlag] = (["aggregate", "map"] as const).filter((name) => flags[name] && !input.rows);
  if (rowFlag)
    throw new RulingError("usage", `--${rowFlag} is for a file of rows`, { file: path }, "set it in the request");

  const format = { decimal: flags.decimal, dateOrder: flags.dateOrder, yearsFrom: flags.yearsFrom };
  let request: ChartRequest;
  if (input.rows) {
    const { requestFromRows } = await import("../../charts/from-rows.ts");
    const { readable } = await import("../../charts/style/formats.ts");
    const name =
      path === "-" ? undefined : readable(basename(path, extname(path)).replace(/(?<=\p{L})-|-(?=\p{L})/gu, " "));
    request = {
      name,
      ...(await requestFromRows(input.rows, {
        type: type.name,
        bindings,
        measures,
        aggregate: flags.aggregate,
        map: flags.map,
        format,
      })),
    };
  } else {
    request = { ...input.request, ...type.mode };
    if (named.length > 0) request.encodings = { ...request.encodings, ...bindings };
  }
  const given = <Value extends object>(value: Value) =>
    Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined));
  const further = given({ ...bounds, measures });
  if (Object.keys(further).length > 0) request.encodings = { ...request.encodings, ...further };
  const svg = flags.out !== undefined || !flags.json || input.rows !== undefined || undefined;
  const output = given({ svg, width: flags.width, height: flags.height });
  return {
    ...request,
    ...given({
      ...format,
      name: flags.title,
      selection: flags.select?.length === 1 ? flags.select[0] : flags.select,
      projectedFrom: flags.projectedFrom,
      theme: flags.theme,
      brand: flags.brand && (await readBrandFile(flags.brand, request.brand)),
    }),
    ...(Object.keys(output).length > 0 && { output: { ...request.output, ...output } }),
  };
}

/** Resolves --type to a request's `chartType` or `pattern`. */
async function typeOf({ type }: Flags): Promise<{ name?: Choices["type"]; mode?: ChartRequest }> {
  if (type === undefined) return {};
  const { chartTypes, patternTypes } = await import("../../charts/request.ts");
  const patterns = Object.keys(patternTypes) as (keyof typeof patternTypes)[];
  const spelt = (name: string) => name.toLowerCase().replaceAll("-", "_");
  const chartType = chartTypes.find((name) => name === spelt(type));
  const pattern = patterns.find((name) => spelt(name) === spelt(type));
  if (chartType || pattern)
    return {
      name: chartType ?? pattern,
      mode: { chartType, pattern: pattern && `pattern:viz:${pattern}`, intent: undefined },
    };
  const names = [...chartTypes, ...patterns];
  throw new RulingError(
    "usage",
    `there is no chart type "${type}"`,
    {},
    didYouMean(type, names) ?? `the types are ${names.join(", ")}`,
  );
}
