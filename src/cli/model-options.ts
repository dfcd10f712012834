// The flags that every command which loads a model shares.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { DialectName } from "../dialects/index.ts";
import type { Limits } from "../feel/limits.ts";
import type { FileOptions } from "../node.ts";
import { encodingName } from "./flag-values.ts";

export interface ModelFlags {
  dialect?: DialectName;
  limit?: Partial<Limits>;
  importRoot?: string;
  modelEncoding?: string;
}

function addLimit(setting: string, limits: Partial<Limits> = {}): Partial<Limits> {
  const [name, value, ...rest] = setting.split("=");
  if (!(Number(value) > 0) || rest.length > 0)
    throw new InvalidArgumentError("It must be a name and a number, such as steps=1e9.");
  return { ...limits, [name]: Number(value) };
}

const limitOption = (): Option =>
  new Option("--limit <name=number>", "change a limit: steps, depth, stringLength, listLength or fileSize").argParser(
    addLimit,
  );

function dialectOption(): Option {
  const dialects: DialectName[] = ["standard", "camunda", "camunda7", "kie"];
  return new Option("--dialect <name>", "follow this engine's quirks, whatever the file's markers say").choices(
    dialects,
  );
}

/** For a command that evaluates expressions, and reads no model. */
export function addLanguageOptions(command: Command): Command {
  return command.addOption(dialectOption()).addOption(limitOption());
}

/** For a command that reads a model, and does not run it. */
export function addReadingOptions(command: Command): Command {
  return command
    .addOption(limitOption())
    .option("--import-root <folder>", "allow imports from anywhere within this folder")
    .option("--model-encoding <name>", "the encoding of a model that is not UTF-8", encodingName);
}

export function addModelOptions(command: Command): Command {
  return addReadingOptions(command.addOption(dialectOption()));
}

/** The options for `loadModelFile`. */
export function modelOptions({ dialect, limit, importRoot, modelEncoding }: ModelFlags): FileOptions {
  return { dialect, limits: limit, importRoot, encoding: modelEncoding };
}
