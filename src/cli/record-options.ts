// The flags that record an evaluation, and keep inputs out of its record and trace.
import { existsSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { didYouMean, RulingError } from "../diagnostics/index.ts";
import { type CompiledModel, fitsModel } from "../engine/index.ts";
import type { EvaluationRecord, Inputs, Model } from "../index.ts";
import { repeated } from "./flag-values.ts";
import type { InputFlags } from "./input-options.ts";
import type { ModelFlags } from "./model-options.ts";

export interface RecordFlags {
  record?: string;
  redact?: string[];
}

export function addRecordOptions(command: Command): Command {
  return command
    .option("--record <file>", "write all that `ruling replay` needs to repeat the evaluation")
    .option(
      "--redact <input>",
      "keep an input or a field, such as Customer.email, out of the trace and the record; repeat for more",
      repeated,
    );
}

function givenPaths(value: unknown): string[] {
  if (Array.isArray(value)) return [...new Set(value.flatMap(givenPaths))];
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return [];
  return Object.entries(value).flatMap(([key, entry]) => [key, ...givenPaths(entry).map((rest) => `${key}.${rest}`)]);
}

/** Refuses, before any call is paid for, a record that cannot be written and a redaction that would hide nothing. */
export function checkRecordFlags(model: Model, file: string, inputs: Inputs, flags: RecordFlags & InputFlags): void {
  const { record, redact = [], input } = flags;
  if (record !== undefined && [file, input].some((each) => each !== undefined && resolve(each) === resolve(record)))
    throw new RulingError("usage", "the record would overwrite a file that is being read", { file: record });
  if (record !== undefined && !existsSync(dirname(record)))
    throw new RulingError("file-error", "there is no such folder", { file: dirname(record) });
  const given = redact.length > 0 ? givenPaths(inputs) : [];
  const unknown = redact.find((path) => !given.includes(path) && !fitsModel((model as CompiledModel).resolved, path));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown, given) ?? `the inputs hold ${given.slice(0, 30).join(", ") || "nothing"}`;
  throw new RulingError("usage", `there is no input ${JSON.stringify(unknown)} to redact`, {}, hint);
}

/** `model` is the model's file. */
export async function writeRecord(
  record: EvaluationRecord,
  model: string,
  flags: RecordFlags & ModelFlags,
): Promise<void> {
  const file = relative(dirname(flags.record!), model).replaceAll(sep, "/");
  const { replaceFile } = await import("../rows/replace-file.ts");
  await replaceFile(flags.record!, `${JSON.stringify({ ...record, file, dialect: flags.dialect }, null, 2)}\n`);
}
