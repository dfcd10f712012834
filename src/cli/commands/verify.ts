// `ruling verify`: proves or refutes properties of a model, and finds its extremes.
import type { Command } from "commander";
import { formatDiagnostic, hasErrors, type Location, RulingError } from "../../diagnostics/index.ts";
import { repeated } from "../flag-values.ts";
import { addModelOptions } from "../model-options.ts";
import { examples } from "../output.ts";
import { withPositions } from "../positions.ts";
import { examineModels, type Outcome, PATHS } from "../reports/each-model.ts";
import type { Problem } from "../reports/problem.ts";
import { addReportOptions, type Report, type ReportFlags } from "../reports/report.ts";
import { addTimeoutOption } from "../solver-options.ts";

interface Flags extends ReportFlags {
  property?: string[];
  assume?: string[];
  against?: string;
  highest?: string[];
  lowest?: string[];
  largestRise?: string[];
  timeout?: number;
}

export function define(command: Command): void {
  command
    .description("prove properties of a model for all allowed inputs, or refute them with an example")
    .argument("<paths...>", PATHS)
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
    .option(
      "--json",
      "print { properties } as JSON, with `extremes` where some were asked for, or { models, skipped } for several",
    );
  addModelOptions(addTimeoutOption(addReportOptions(command), "for each question"))
    .addHelpText(
      "after",
      examples(
        'ruling verify examples/prices/prices.vdj --property "rises with(Quote.total, Seats)"',
        'ruling verify new.dmn --against old.dmn --property "Premium <= 1.1 * old.Premium"',
      ),
    )
    .action((paths: string[], flags: Flags) =>
      examineModels("verify", paths, flags, (file, report) => verify(file, paths, flags, report)),
    );
}

async function verify(file: string, paths: string[], flags: Flags, report: Report): Promise<Outcome> {
  const { defaultProperties, formatVerification, verifyModel } = await import("../../verify/index.ts");
  const { detailsOf } = await import("../../verify/report.ts");
  const { propertiesInTests } = await import("../test-properties.ts");
  const { property, assume, highest, lowest, largestRise, timeout } = flags;
  const model = await report.load(file);
  const against = flags.against === undefined ? undefined : await report.load(flags.against);
  const atLoad = [...model.diagnostics, ...(against?.diagnostics ?? [])];
  const faults = hasErrors(atLoad) ? await withPositions(atLoad, flags) : [];
  if (!flags.json) for (const each of faults) console.error(formatDiagnostic(each));

  const isDefault = !(property || highest || lowest || largestRise);
  const inTests = isDefault ? await propertiesInTests(file, paths, flags, report) : [];
  const written = [
    ...(model.definitions.properties ?? []).map(({ text, line, character }) => ({
      property: text,
      location: { file, line, character },
    })),
    ...inTests,
  ];
  const placeOf = (text: string | undefined, own?: string[]): Location | undefined =>
    written.find(({ property: each }) =>
      typeof each === "string"
        ? each === text
        : each.property === text && (!own || String(own) === String(each.assume)),
    )?.location;

  const properties = isDefault
    ? defaultProperties(
        model,
        inTests.map((each) => each.property),
      )
    : property;
  const result = await verifyModel(model, properties, { assume, against, highest, lowest, largestRise, timeout }).catch(
    (error) => {
      if (!(error instanceof RulingError)) throw error;
      throw new RulingError(
        error.code,
        error.message,
        { ...error.location, ...placeOf(error.location.text) },
        error.hint,
      );
    },
  );
  const open = [
    ...result.properties.flatMap((verdict): Problem | [] => {
      if (verdict.holds) return [];
      const [code, word] =
        verdict.holds === false ? (["refuted", "refuted"] as const) : (["not-proved", "not proved"] as const);
      const location = placeOf(verdict.property, verdict.assume) ?? { file };
      return {
        code,
        severity: "error",
        message: `${word}: ${verdict.property}`,
        location,
        details: detailsOf(verdict),
      };
    }),
    ...(result.extremes ?? []).flatMap(({ kind, of, proved }): Problem | [] =>
      proved
        ? []
        : {
            code: "not-proved",
            severity: "error",
            message: `not proved: the ${kind} value of ${of}`,
            location: { file },
          },
    ),
  ];
  const placed = {
    ...result,
    properties: result.properties.map((each) => ({
      ...each,
      location: each.holds ? undefined : placeOf(each.property, each.assume),
    })),
  };
  return {
    passed: faults.length + open.length === 0,
    json: { ...placed, ...(faults.length > 0 && { diagnostics: faults }) },
    text: formatVerification(placed),
    problems: [...faults, ...(await withPositions(open, flags))],
  };
}
