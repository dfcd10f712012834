// The answers of a scripted agent, as test files and programs give them.
import { didYouMean, RulingError } from "../diagnostics/index.ts";

/** One line of a script. The first line that fits a request decides. */
export interface ScriptLine {
  /** The name or id of the decision that asks. */
  decision?: string;
  /** Text that the prompt must hold. */
  contains?: string;
  /** From 0. */
  attempt?: number;
  answer?: unknown;
  /** Fails with this message in place of an answer. */
  error?: string;
}

/** Lines, or the one answer of each decision by its name or id. */
export type Script = readonly ScriptLine[] | Readonly<Record<string, unknown>>;

const fieldTypes = new Map([
  ["decision", "string"],
  ["contains", "string"],
  ["attempt", "number"],
  ["answer", undefined],
  ["error", "string"],
]);

/** The lines of a script. Throws a `RulingError` where it is none. */
export function scriptLines(script: unknown): ScriptLine[] {
  if (typeof script !== "object" || script === null)
    throw new RulingError("usage", "an agent's script maps decisions to answers, or is a list of lines");
  if (!Array.isArray(script)) return Object.entries(script).map(([decision, answer]) => ({ decision, answer }));
  for (const [index, line] of script.entries()) {
    const refuse = (problem: string, hint?: string): RulingError =>
      new RulingError("usage", `line ${index + 1} of the agent's script ${problem}`, {}, hint);
    for (const [key, value] of typeof line === "object" && line !== null ? Object.entries(line) : []) {
      if (!fieldTypes.has(key))
        throw refuse(
          `has the unknown key ${JSON.stringify(key)}`,
          didYouMean(key, fieldTypes.keys()) ?? `use ${[...fieldTypes.keys()].join(", ")}`,
        );
      const type = fieldTypes.get(key);
      if (type && value !== undefined && typeof value !== type) throw refuse(`needs a ${type} for ${key}`);
    }
    if ((line?.answer === undefined) === (line?.error === undefined)) throw refuse("needs an answer or an error");
  }
  return script;
}
