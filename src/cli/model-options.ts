// The flags that every command which loads a model shares.
import { type Command, Option } from "commander";
import { RulingError } from "../diagnostics/index.ts";
import type { DialectName } from "../dialects/index.ts";
import type { Limits } from "../feel/limits.ts";
import type { FileOptions } from "../node.ts";
import { encodingName } from "./row-options.ts";

export interface ModelFlags {
  dialect?: DialectName;
  limit?: Partial<Limits>;
  importRoot?: string;
  modelEncoding?: string;
}

function addLimit(setting: string, limits: Partial<Limits> = {}): Partial<Limits> {
  const [name, value] = setting.split("=");
  if (!(Number(value) > 0))
    throw new RulingError("usage", `--limit takes a name and a number, such as steps=1e9, but got ${setting}`);
  return { ...limits, [name]: Number(value) };
}

export function addLanguageOptions(command: Command): Command {
  const dialects: DialectName[] = ["standard", "camunda", "camunda7", "kie"];
  return command
    .addOption(
      new Option("--dialect <name>", "follow this engine's quirks, whatever the file's markers say").choices(dialects),
    )
    .option("--limit <name=number>", "change a limit: steps, depth, stringLength, listLength or fileSize", addLimit);
}

export function addModelOptions(command: Command): Command {
  return addLanguageOptions(command)
    .option("--import-root <folder>", "allow imports from anywhere within this folder")
    .option("--model-encoding <name>", "the encoding of a model that is not UTF-8", encodingName);
}

/** The options for `loadModelFile`. */
export function modelOptions({ dialect, limit, importRoot, modelEncoding }: ModelFlags): FileOptions {
  return { dialect, limits: limit, importRoot, encoding: modelEncoding };
}

/** Gathers the values of a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
