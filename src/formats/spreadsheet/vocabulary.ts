// The words that a sheet may use for its settings, its columns' roles, its types and its hit policy.
import { aggregations, type DecisionTable } from "../../model/index.ts";
import { foldName } from "../../rows/cell.ts";
import { parseHitPolicy } from "../shape.ts";

export const SETTINGS = [
  "Decision",
  "Hit policy",
  "Part of",
  "Other inputs",
  "Decimal mark",
  "Date order",
  "Ruling format",
] as const;
export type Setting = (typeof SETTINGS)[number];

/** The names of sheets that hold no table, and are not read. */
export const SHEET_OF_NOTES = /^(?:#|notes?$|read ?me$|about$|instructions$|change ?log$)/i;

/** A note is an annotation. The last two hold a rule's own description and id. */
export type Role = "input" | "output" | "note" | "description" | "id";

function wordsFor<Meaning extends string>(meanings: Record<Meaning, string>): Map<string, Meaning> {
  const entries = Object.entries(meanings) as [Meaning, string][];
  return new Map(entries.flatMap(([meaning, words]) => words.split(" ").map((word) => [word, meaning] as const)));
}

const ROLES = wordsFor<Role>({
  input: "in input inputs if when and condition conditions",
  output: "out output outputs then result results action actions",
  note: "note notes annotation annotations comment comments",
  description: "ruledescription",
  id: "ruleid",
});

export function readRole(text: string): Role | undefined {
  return ROLES.get(foldName(text));
}

const TYPES = wordsFor({
  string: "string text",
  number: "number",
  integer: "integer wholenumber",
  boolean: "boolean",
  date: "date",
  time: "time",
  "date and time": "dateandtime datetime",
  "days and time duration": "daysandtimeduration daytimeduration duration",
  "years and months duration": "yearsandmonthsduration yearmonthduration",
});

/** FEEL's name for a type that a person named. */
export function typeNamed(text: string): string | undefined {
  return TYPES.get(foldName(text));
}

/** From "First", "F", "Collect sum", "Collect (Sum)" or "C+". */
export function readHitPolicy(text: string): Pick<DecisionTable, "hitPolicy" | "aggregation"> | undefined {
  const aggregation = aggregations.find((each) => foldName(text).replace(/[()]/g, "") === foldName(`collect ${each}`));
  const policy = aggregation ? { hitPolicy: "COLLECT" as const, aggregation } : parseHitPolicy(text);
  return policy.hitPolicy && policy;
}
