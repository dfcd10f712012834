// The flags that give an evaluation its inputs and its clock.
import type { Command } from "commander";
import { RulingError } from "../diagnostics/index.ts";
import { type TimeOptions, zoneNamed } from "../feel/effects.ts";
import type { Inputs } from "../feel/host/inputs.ts";
import { parseJson } from "../feel/host/json.ts";
import { FeelDateTime, FeelTime, type Zone } from "../feel/values/temporal.ts";
import { parseDate } from "../feel/values/temporal-text.ts";
import { sourceText } from "../formats/source.ts";
import { readBytes } from "../node.ts";

export interface InputFlags {
  input?: string;
  now?: string;
  timeZone?: string;
}

function instantOf(text: string, zone: Zone): Date {
  const date = new Date(text);
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  // `Date` takes 30 February for a day in March.
  const parsed = day ? parseDate(day) : undefined;
  if (parsed && !Number.isNaN(date.getTime()))
    return time ? date : new Date(date.getTime() - 1000 * new FeelDateTime(parsed, new FeelTime(0, 0, zone)).offset!);
  throw new RulingError(
    "usage",
    `--now takes a date, or a time with an offset such as 2026-03-31T09:00:00Z, but got ${text}`,
  );
}

export function timeOptions({ now, timeZone }: InputFlags): TimeOptions {
  const zone = zoneNamed(timeZone ?? "UTC");
  const date = now === undefined ? undefined : instantOf(now, zone);
  return { timeZone, clock: date && (() => date) };
}

export function addInputOptions(command: Command): Command {
  return command
    .option("-i, --input <json|file|->", "the inputs: a JSON object, a file that holds one, or - for standard input")
    .option("--now <time>", "the time that now() and today() give")
    .option("--time-zone <zone>", "the zone of now() and today(), such as Europe/Berlin (default: UTC)");
}

export async function readInputs({ input = "{}" }: InputFlags): Promise<Inputs> {
  const isInline = /^\s*[{[]/.test(input);
  const file = isInline ? "--input" : input === "-" ? "standard input" : input;
  const source = isInline
    ? input
    : input === "-"
      ? Buffer.concat(await process.stdin.toArray())
      : await readBytes(input);
  const inputs = parseJson(sourceText(source, { file }), { file });
  if (typeof inputs === "object" && inputs !== null && !Array.isArray(inputs)) return inputs as Inputs;
  throw new RulingError(
    "usage",
    "the inputs must be a JSON object of names and values",
    { file },
    "for many rows, use `ruling batch`",
  );
}
