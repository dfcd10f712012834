// `ruling convert`: writes a model in another format, with the same answers.
import { dirname, extname, resolve } from "node:path";
import { type Command, Option } from "commander";
import { type Diagnostic, diagnostic, hasErrors, RulingError } from "../../diagnostics/index.ts";
import type { DmnOptions, MarkdownOptions } from "../../formats/index.ts";
import type { Definitions, DmnVersion } from "../../model/index.ts";
import { allBoxes } from "../../model/walk.ts";
import { addReadingOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson, reportDiagnostics } from "../output.ts";
import { withPositions } from "../positions.ts";

type Format = "dmn" | "md" | "vdj" | "xlsx" | "csv";

interface Flags extends ModelFlags {
  format?: Format;
  dmnVersion?: DmnVersion;
  json?: boolean;
}

const formats = new Map<string, Format>([
  [".dmn", "dmn"],
  [".xml", "dmn"],
  [".md", "md"],
  [".vdj", "vdj"],
  [".json", "vdj"],
  [".xlsx", "xlsx"],
  [".csv", "csv"],
]);

export function define(command: Command): void {
  command
    .description("write a model in another format, with the same answers")
    .argument("<in>", "a DMN, Markdown, VDJ, JDM or spreadsheet file")
    .argument("<out>", "a .dmn, .xml, .dmn.md, .vdj, .json, .xlsx or .csv file, or - for standard output")
    .addOption(
      new Option("--format <format>", "the format, where <out> does not name it").choices([
        ...new Set(formats.values()),
      ]),
    )
    .addOption(
      new Option("--dmn-version <version>", "by default 1.3, or a later one that the model needs").choices([
        "1.2",
        "1.3",
        "1.4",
        "1.5",
        "1.6",
      ]),
    )
    .option("--json", "print { file, format, diagnostics } as JSON");
  addReadingOptions(command)
    .addHelpText(
      "after",
      examples("ruling convert loan.dmn loan.dmn.md", "ruling convert prices.xlsx prices.dmn --dmn-version 1.5"),
    )
    .action(run);
}

async function run(input: string, output: string, flags: Flags): Promise<void> {
  const format = formatOf(output, flags);
  const { readModelFile } = await import("../../node.ts");
  const { definitions, imports, diagnostics: read } = await readModelFile(input, modelOptions(flags));
  // Imports are not written here, so their problems are not this conversion's.
  const diagnostics = read.filter(({ code, location }) => location.file === input && code !== "missing-import");
  // A reader leaves out a part that it reports as an error, so the output would lack it.
  const isWhole = !hasErrors(diagnostics);
  if (isWhole) {
    diagnostics.push(...malformedLogic(definitions, input), ...importsLeftBehind(definitions, input, output));
    const content = await write(definitions, format, {
      version: flags.dmnVersion,
      imports: Object.values(imports),
      diagnostics,
    });
    if (output === "-") process.stdout.write(content);
    else await (await import("../../rows/replace-file.ts")).replaceFile(output, content);
  }
  const placed = await withPositions(diagnostics, flags);
  if (flags.json) printJson({ file: isWhole ? output : null, format, diagnostics: placed });
  reportDiagnostics(placed, flags);
  if (!isWhole && !flags.json) console.error("Nothing was written.");
}

function formatOf(output: string, { format: named, dmnVersion, json }: Flags): Format {
  const format = named ?? formats.get(extname(output).toLowerCase());
  if (!format) {
    const hint = `end it with one of ${[...formats.keys()].join(", ")}, or pass --format`;
    throw new RulingError("usage", `the output ${JSON.stringify(output)} names no format`, {}, hint);
  }
  if (dmnVersion && format !== "dmn")
    throw new RulingError("usage", `--dmn-version is for DMN XML, and the output is ${format}`);
  if (json && output === "-") throw new RulingError("usage", "--json and the model cannot both go to standard output");
  return format;
}

async function write(model: Definitions, format: Format, options: DmnOptions & MarkdownOptions) {
  if (format === "dmn") return (await import("../../formats/dmn/write.ts")).writeDmn(model, options);
  if (format === "vdj") return (await import("../../formats/vdj/write.ts")).writeVdj(model, options);
  if (format === "md") return (await import("../../formats/markdown/write.ts")).writeMarkdown(model, options);
  return (await import("../../formats/spreadsheet/write.ts")).writeSpreadsheet(model, { ...options, format });
}

function malformedLogic({ decisions, knowledgeModels }: Definitions, file: string): Diagnostic[] {
  const owners = [
    ...decisions.map(({ name, logic }) => ({ logic, location: { file, decision: name } })),
    ...knowledgeModels.map(({ name, logic }) => ({ logic, location: { file, knowledgeModel: name } })),
  ];
  return owners.flatMap(({ logic, location }) =>
    allBoxes(logic).flatMap((box) =>
      box.kind === "unknown" && box.original
        ? diagnostic(
            "warning",
            "malformed-model",
            box.detail,
            location,
            "the logic is kept, and gives an error when it runs",
          )
        : [],
    ),
  );
}

function importsLeftBehind({ imports }: Definitions, input: string, output: string): Diagnostic[] {
  if (imports.length === 0 || output === "-" || dirname(resolve(input)) === dirname(resolve(output))) return [];
  const names = imports.map(({ name, namespace }) => JSON.stringify(name || namespace)).join(", ");
  return [
    diagnostic("note", "missing-import", `the files that the model imports (${names}) must lie beside it too`, {
      file: output,
    }),
  ];
}
