// `ruling verify`: proves or refutes properties of a model, and finds its extremes.
import type { Command } from "commander";
import { hasErrors, RulingError } from "../../diagnostics/index.ts";
import { loadModelFile } from "../../node.ts";
import type { Property } from "../../verify/index.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson, printLine, reportDiagnostics } from "../output.ts";
import { addTimeoutOption } from "../solver-options.ts";

interface Flags extends ModelFlags {
  property?: string[];
  assume?: string[];
  against?: string;
  highest?: string[];
  lowest?: string[];
  largestRise?: string[];
  timeout?: number;
  json?: boolean;
}

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function define(command: Command): void {
  command
    .description("prove properties of a model for all allowed inputs, or refute them with an example")
    .argument("<model>", "a DMN, VDJ, Markdown or spreadsheet file")
    .option(
      "--property <feel>",
      "a condition to prove (default: the model's own, and that no decision can fail)",
      repeated,
    )
    .option("--assume <feel>", "leave out the inputs that do not meet this condition", repeated)
    .option("--against <old>", "the model that old.NAME reads")
    .option("--highest <feel>", "find the highest value of a decision", repeated)
    .option("--lowest <feel>", "find the lowest value of a decision", repeated)
    .option("--largest-rise <decision>", "find a decision's largest rise over the old model", repeated)
    .option("--json", "print { properties } as JSON, with `extremes` where some were asked for");
  addModelOptions(addTimeoutOption(command))
    .addHelpText(
      "after",
      examples(
        'ruling verify examples/prices/prices.vdj --property "rises with(Quote.total, Seats)"',
        'ruling verify new.dmn --against old.dmn --property "Premium <= 1.1 * old.Premium"',
      ),
    )
    .action(run);
}

async function propertiesInTests(path: string, flags: Flags): Promise<Property[]> {
  const { testsNear } = await import("../test-files.ts");
  const properties: Property[] = [];
  for await (const tests of testsNear(path, false, modelOptions(flags))) {
    // A test file that cannot be read may hold a property, and leaving that out would be a false all-clear.
    if (tests instanceof RulingError && /\.tests?\.\w+$/i.test(tests.location.file ?? "")) throw tests;
    if (!(tests instanceof RulingError)) properties.push(...(tests.properties ?? []));
  }
  return properties;
}

async function run(path: string, flags: Flags): Promise<void> {
  const { defaultProperties, formatVerification, verifyModel } = await import("../../verify/index.ts");
  const { property, assume, highest, lowest, largestRise, timeout } = flags;
  const model = await loadModelFile(path, modelOptions(flags));
  const against = flags.against === undefined ? undefined : await loadModelFile(flags.against, modelOptions(flags));
  const problems = [...model.diagnostics, ...(against?.diagnostics ?? [])];
  if (hasErrors(problems)) reportDiagnostics(problems);
  const isDefault = !(property || highest || lowest || largestRise);
  const properties = isDefault ? defaultProperties(model, await propertiesInTests(path, flags)) : property;
  const result = await verifyModel(model, properties, { assume, against, highest, lowest, largestRise, timeout });
  if (flags.json) printJson(result);
  else printLine(formatVerification(result));
  if (!result.properties.every(({ holds }) => holds) || result.extremes?.some(({ proved }) => !proved))
    process.exitCode = 1;
}
