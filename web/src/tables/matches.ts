// What a table's marks need from the compiled model. It is plain data, so that a worker can make it too.
import type { Diagnostic, Inputs, Location, Model } from "ruling";
import { matchCells, type WhyNotOptions } from "ruling/analysis";

/** A table, by its owner and the context entries that lead to it. */
export interface TablePlace {
  id: string;
  name: string;
  entry?: string;
}

export interface Call {
  inputs: Inputs;
  answers: WhyNotOptions["answers"];
}

export const isAt = (location: Location, { name, entry }: TablePlace): boolean =>
  (location.knowledgeModel ?? location.decision) === name && location.entry === entry;

export const problemsAt = ({ diagnostics }: Model, place: TablePlace): Diagnostic[] =>
  diagnostics.filter(({ severity, location }) => severity !== "note" && isAt(location, place));

/** For each rule, whether each of its conditions passes. */
export const passesAt = (model: Model, place: TablePlace, { inputs, answers }: Call): boolean[][] | undefined =>
  matchCells(model, inputs, { decision: place.id, answers }).find(({ location }) => isAt(location, place))?.cells;
