// `ruling types`: writes TypeScript types, or JSON Schemas, for a model's inputs and outputs.
import { parse, resolve } from "node:path";
import type { Command } from "commander";
import { RulingError } from "../../diagnostics/index.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import { loadModelFile } from "../../node.ts";
import { repeated } from "../flag-values.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, reportDiagnostics } from "../output.ts";
import { withPositions } from "../positions.ts";

interface Flags extends ModelFlags {
  name?: string;
  decision?: string[];
  service?: string;
  out?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("write TypeScript types, or JSON Schemas, for a model's inputs and outputs")
    .argument("<model>", "a DMN, Markdown, VDJ, JDM or spreadsheet file")
    .option("--name <name>", "the name of the type, as in loadModel<Name>; by default it is made from the file's")
    .option("-d, --decision <name>", "only for this decision; repeat for more", repeated)
    .option("-s, --service <name>", "only for this decision service")
    .option(
      "-o, --out <file>",
      "write to this file, or with - to standard output; one that ends in .json gets the schemas",
    )
    .option("--json", "write { inputs, outputs } as two JSON Schemas");
  addModelOptions(command)
    .addHelpText(
      "after",
      examples("ruling types examples/loan/loan.dmn --out loan.ts", "ruling types examples/loan/loan.dmn --json"),
    )
    .action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  const { decision, service, out = "-" } = flags;
  if (resolve(out) === resolve(path))
    throw new RulingError("usage", "the types would overwrite the model", { file: out });
  const { jsonSchemas, typeScriptTypes } = await import("../../analysis/index.ts");
  const { typeNameOf } = await import("../../analysis/types/typescript.ts");
  const model = await loadModelFile(path, modelOptions(flags));
  const text =
    flags.json || /\.json$/i.test(out)
      ? `${stringifyJson(jsonSchemas(model, { decision, service }), 2)}\n`
      : typeScriptTypes(model, {
          decision,
          service,
          name: flags.name ?? typeNameOf(parse(path).name.replace(/\.dmn$/i, "")),
        });
  if (out === "-") process.stdout.write(text);
  else await (await import("../../rows/replace-file.ts")).replaceFile(out, text);
  // A decision with errors has only its declared type. The rest is of use all the same.
  const errors = await withPositions(
    model.diagnostics.filter(({ severity }) => severity === "error"),
    flags,
  );
  reportDiagnostics(errors.map((each) => ({ ...each, severity: "warning" })));
}
