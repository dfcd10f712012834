// `ruling eval`: evaluates a model on one set of inputs.

import { type Command, Option } from "commander";
import { type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import { explain, formatValue } from "../../engine/trace/explain.ts";
import { loadModelFile } from "../../node.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "../agent-options.ts";
import { repeated } from "../flag-values.ts";
import { addInputOptions, type InputFlags, readInputs, timeOptions } from "../input-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printable, printJson, printLine, reportDiagnostics } from "../output.ts";
import { withPositions } from "../positions.ts";
import { addRecordOptions, checkRecordFlags, type RecordFlags, writeRecord } from "../record-options.ts";
import { addTimeoutOption } from "../solver-options.ts";

interface Flags extends ModelFlags, InputFlags, AgentFlags, RecordFlags {
  decision?: string[];
  service?: string;
  explain?: boolean;
  whyNot?: string;
  fix?: string[];
  timeout?: number;
  json?: boolean;
}

export function define(command: Command): void {
  command.description("evaluate a model").argument("<model>", "a DMN, Markdown, VDJ, JDM or spreadsheet file");
  addInputOptions(command)
    .option("-d, --decision <name>", "a decision's name or id; repeat for more", repeated)
    .option("-s, --service <name>", "a decision service's name or id")
    .option("--explain", "show what each decision read, the rules that matched, and why an agent was or was not asked")
    .addOption(
      new Option(
        "--why-not <decision=value>",
        "show what kept a decision from a value, and the nearest inputs that give it",
      ).conflicts(["redact", "service"]),
    )
    .option("--fix <input>", "an input or field that --why-not must not change; repeat for more", repeated)
    .option("--json", "print { outputs, diagnostics, trace?, whyNot? } as JSON");
  addModelOptions(addRecordOptions(addAgentOptions(addTimeoutOption(command, "for --why-not"))))
    .addHelpText(
      "after",
      examples(
        "ruling eval examples/loan/loan.dmn --input examples/loan/applicant.json --explain",
        "ruling eval examples/refunds/refunds.dmn --input examples/refunds/request.json --record record.json",
      ),
    )
    .action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  const model = await loadModelFile(path, modelOptions(flags));
  const { decision, service } = flags;
  const { clock, timeZone } = timeOptions(flags);
  const inputs = await readInputs(flags);
  checkRecordFlags(model, path, inputs, flags);
  if (flags.fix && flags.whyNot === undefined) throw new RulingError("usage", "--fix needs --why-not");
  const asking = flags.whyNot === undefined ? undefined : await import("../why-not.ts");
  const question = asking?.questionIn(flags.whyNot!, model);
  const { record, trace, ...result } = await model.evaluateAsync(inputs, {
    ...(await agentOptions(flags, model)),
    record: flags.record !== undefined,
    redact: flags.redact,
    decision,
    service,
    clock,
    timeZone,
    trace: flags.explain || !!question,
    exact: "auto",
  });
  const diagnostics = await withPositions(
    [...notRepeated(model.diagnostics, result.diagnostics), ...result.diagnostics],
    flags,
  );
  const whyNot =
    question &&
    (await asking?.answer(question, model, inputs, trace!, {
      clock,
      timeZone,
      fixed: flags.fix,
      timeout: flags.timeout,
    }));
  if (flags.json)
    printJson({ ...result, diagnostics, ...(flags.explain && { trace }), ...(whyNot && { whyNot: whyNot.result }) });
  else {
    const lines = Object.entries(printable(result.outputs)).map(([name, value]) => `${name}: ${formatValue(value)}`);
    if (flags.explain) printLine(`${explain(trace!)}\n`);
    printLine([...lines, ...(whyNot ? ["", whyNot.text] : [])].join("\n"));
  }
  reportDiagnostics(diagnostics, flags);
  if (record) await writeRecord(record, path, flags);
}

/** Load problems in parts that this evaluation did not reach. They did not affect its answer, so they are warnings. */
function notRepeated(atLoad: readonly Diagnostic[], met: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = ({ message, location }: Diagnostic): string => JSON.stringify([message, location.text, location.rule]);
  const seen = new Set(met.map(keyOf));
  return atLoad
    .filter((each) => !seen.has(keyOf(each)))
    .map((each) => (each.severity === "error" ? { ...each, severity: "warning" } : each));
}
