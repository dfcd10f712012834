// A file of test cases as plain data, whatever its format.

import type { Value } from "../../feel/values/value.ts";
import type { Position } from "../../model/positions.ts";
import type { ScriptLine } from "../../model/script.ts";

export interface TestFile {
  /** The model's path, from the folder of the test file. */
  model: string | undefined;
  /**
   * The conformance suite's cases carry a type on every value, and say nothing of diagnostics. In Ruling's own, text
   * stands for a date or a duration, and an error that a case does not expect fails it.
   */
  format: "tck" | "ruling";
  cases: TestCase[];
  /** FEEL that `ruling verify` proves, each perhaps with assumptions of its own. */
  properties?: (string | { property: string; assume?: string | string[] })[];
  /** Where each of `properties` starts. */
  propertyPositions?: (Position | undefined)[];
}

export interface TestCase {
  name: string;
  inputs: Record<string, unknown>;
  /** Inputs that are named with the namespace of their model, which may be an imported one. */
  qualifiedInputs?: { namespace: string; name: string; value: Value }[];
  /** By the name or id of each decision. */
  expected: [string, Value][];
  /** For each of `expected`, the namespace of its model, where that is given. */
  expectedNamespaces?: (string | undefined)[];
  /** For each of `expected`, the path to the one field of the result that is compared, where that is given. */
  expectedFields?: string[][];
  service?: string;
  /** How far a number may lie from the expected one. */
  tolerance: number;
  /** The codes of the errors that the evaluation must report. */
  errors: string[];
  now?: Date;
  timeZone?: string;
  /** Where the case starts in its file. */
  position?: Position;
  /** What the agent answers in this case. */
  script?: ScriptLine[];
}
