// A version's elements without their logic: all that another engine's API needs to word an answer.
// An outline is stored with its version, so a field that is added later is absent from the outlines of earlier versions.
import type { Aggregation, Expression, HitPolicy } from "../../model/index.ts";

/** Where a value holds times and durations, which JSON cannot tell from other text. */
export type Temporals =
  "time" | "date and time" | "duration" | { item: Temporals } | { fields: [name: string, Temporals][] };

export interface ElementOutline {
  id: string;
  /** The name under which inputs, results and diagnostics know it. An imported one's starts with its imports. */
  name: string;
  /** The names of the imports that lead to it, and then its own. */
  path: string[];
  temporals?: Temporals;
}

export interface TableOutline {
  hitPolicy: HitPolicy;
  aggregation?: Aggregation;
  rules: number;
  /** A name is the column's label, or else its expression, as in a trace. */
  inputs: { id?: string; name: string }[];
  outputs: { id?: string; label?: string; name?: string; typeRef?: string }[];
}

export interface DecisionOutline extends ElementOutline {
  /** What selects it in an evaluation: its id, unless another decision has that for a name. */
  selector: string;
  question?: string;
  variable?: { name: string; typeRef?: string };
  logic?: Expression["kind"];
  table?: TableOutline;
  /** The names of the inputs and decisions that it requires. */
  requires: string[];
  /** Whether no other decision requires it. */
  isFinal: boolean;
  versionTag?: string;
  historyTimeToLive?: string;
}

export interface Outline {
  /** The id of the file's `definitions`, or its name where it has none. */
  id: string;
  name: string;
  namespace?: string;
  /** The model's own version, as its authors number it. */
  version?: string;
  /** Whether it is a GoRules graph. */
  isGraph: boolean;
  inputs: ElementOutline[];
  decisions: DecisionOutline[];
  /** The decisions of other files that these require. */
  imported: DecisionOutline[];
  knowledgeModels: (ElementOutline & { parameters: string[] })[];
  /** `outputs` are the names of decisions. */
  services: (ElementOutline & { parameters: string[]; outputs: string[] })[];
}

/** A version that has been live, as other engines know a deployed file. */
export interface Definition {
  model: string;
  number: number;
  version: string;
  active: boolean;
  tenant: string | null;
  /** The same for all versions of the model. `serialOf` makes the numeric keys from it. */
  series: number;
  deployment: { id: string; name: string | null; source: string | null; resource: string; time: number };
  outline: Outline;
}

export const SERIES_DIGITS = 12;

/** A number for the file, or for one of its decisions, which tells the model and the version with no table to look in. */
export const serialOf = ({ number, series }: Definition, decision = -1): string =>
  number + String(series + decision + 1).padStart(SERIES_DIGITS, "0");
