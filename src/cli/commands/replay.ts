// `ruling replay`: repeats a recorded evaluation with no call, and says what differs.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Command } from "commander";
import { RulingError } from "../../diagnostics/index.ts";
import { checkRecord, type Difference, replay } from "../../engine/records/replay.ts";
import { explain, formatValue } from "../../engine/trace/explain.ts";
import { parseJson } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { sourceText } from "../../formats/source.ts";
import { loadModelFile, readBytes } from "../../node.ts";
import { readInputs } from "../input-options.ts";
import { addModelOptions, type ModelFlags, modelOptions } from "../model-options.ts";
import { examples, printJson, reportDiagnostics } from "../output.ts";
import { withPositions } from "../positions.ts";

interface Flags extends ModelFlags {
  model?: string;
  input?: string;
  explain?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("repeat a recorded evaluation with no call to an agent, and say what differs")
    .argument("<record>", "a file that `ruling eval --record` wrote")
    .option("-m, --model <file>", "the model to evaluate, in place of the one that the record names")
    .option(
      "-i, --input <json|file|->",
      "inputs that take the place of recorded ones, such as those that were redacted",
    )
    .option("--explain", "show what each decision read, the rules that matched, and each question")
    .option("--json", "print { outputs, diagnostics, differences, unanswered, trace? } as JSON");
  addModelOptions(command)
    .addHelpText("after", examples("ruling replay record.json", "ruling replay record.json --model refunds-v2.dmn"))
    .action(run);
}

async function run(file: string, flags: Flags): Promise<void> {
  const record = checkRecord(parseJson(sourceText(await readBytes(file), { file }), { file }), file);
  const path =
    flags.model ?? (record.file && (isAbsolute(record.file) ? record.file : join(dirname(file), record.file)));
  if (!path) throw new RulingError("usage", "the record names no model's file", { file }, "add --model FILE");
  if (!flags.model && !existsSync(path))
    throw new RulingError("file-error", "the record's model is not there", { file: path }, "name it with --model FILE");
  const model = await loadModelFile(path, modelOptions({ dialect: record.dialect, ...flags }));
  const result = await replay(model, record, { inputs: await readInputs(flags), trace: flags.explain, exact: "auto" });
  const { outputs, differences, trace } = result;
  const diagnostics = await withPositions(result.diagnostics, flags);
  if (flags.json) printJson({ ...result, diagnostics });
  else {
    if (trace) console.log(`${explain(trace)}\n`);
    for (const [name, value] of Object.entries(outputs)) console.log(`${name}: ${formatValue(value)}`);
    for (const difference of differences) console.log(`differs: ${inWords(difference)}`);
    if (differences.length === 0) console.error("the same as recorded");
    if (record.redacted && !flags.input)
      console.error(`the record lacks ${record.redacted.join(", ")}, which --input can supply`);
  }
  reportDiagnostics(diagnostics, flags);
  if (differences.length > 0) process.exitCode = 1;
}

function inWords(difference: Difference): string {
  if (difference.kind === "model") return "the model has changed since the record was made";
  if (difference.kind === "question") return `${difference.decision} asks a question that the record does not answer`;
  const shown = (value: HostValue | undefined): string => (value === undefined ? "no output" : formatValue(value));
  const { decision, recorded, replayed, reason } = difference;
  return `${decision} was ${shown(recorded)}, and is now ${shown(replayed)}${reason ? `, because ${reason}` : ""}`;
}
