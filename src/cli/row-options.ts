// The options of every command that reads a file of rows.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ScalarKind } from "../rows/values/cell-reader.ts";
import { encodingName, wholeNumber } from "./flag-values.ts";

/** The parsed options are `ReadOptions`, and can be passed to the readers of rows as they are. */
export function addRowOptions(command: Command): Command {
  return command
    .option("--sheet <name>", "the sheet of a workbook that holds the rows")
    .option("--header-row <number>", "the row that holds the column names", wholeNumber)
    .option("--separator <mark>", 'the separator of a CSV file, such as ";" or "tab"', separator)
    .option("--encoding <name>", "the encoding of a text file that is not UTF-8, such as windows-1252", encodingName)
    .option("--decimal <mark>", '"point" or "comma", where 1,234 could be either', decimalMark)
    .addOption(new Option("--date-order <order>", "where 03/04/2026 could be either").choices(["dmy", "mdy", "ymd"]))
    .option("--years-from <year>", "the first of the hundred years that a two-digit year stands for", wholeNumber);
}

export interface MatchFlags {
  column?: Record<string, string>;
  type?: Record<string, ScalarKind>;
  ignoreCase?: boolean;
}

/** For commands that give rows to a model. They are the `columns` and `types` of `MatchOptions`. */
export function addMatchOptions(command: Command): Command {
  return command
    .option("--column <input=column>", "the column of an input that has another name; repeat for more", addPair)
    .option("--type <input=type>", "the type of an input that the model leaves untyped, such as Zip=text", addType)
    .option(
      "--ignore-case",
      "read text that differs from a table's only in case, spacing or leading zeros as the table's",
    );
}

function addPair(text: string, pairs: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be an input's name, an equals sign and a value.");
  return { ...pairs, [name.trim()]: value.trim() };
}

function addType(text: string, types: Record<string, string> = {}): Record<string, string> {
  const [[name, value]] = Object.entries(addPair(text));
  const kind = value === "text" ? "string" : value;
  if (["string", "number", "boolean", "date", "time", "date and time", "duration"].includes(kind))
    return { ...types, [name]: kind };
  throw new InvalidArgumentError("The types are text, number, boolean, date, time, date and time, and duration.");
}

function separator(text: string): string {
  if (text === "tab" || text === "\\t") return "\t";
  if (!/^[^"\r\n ]$/.test(text)) throw new InvalidArgumentError('It must be one character, or "tab".');
  return text;
}

function decimalMark(text: string): string {
  if (text === "point" || text === ".") return ".";
  if (text === "comma" || text === ",") return ",";
  throw new InvalidArgumentError('It must be "point" or "comma".');
}
