// The examples and the properties that a Markdown model states about itself.
import type { Position } from "./positions.ts";

/** The value of an input or a decision, or of a field of one. */
export interface ExampleCell extends Position {
  path: string[];
  /** An expression that reads no name. */
  feel: string;
}

export interface Example {
  name?: string;
  line: number;
  inputs: ExampleCell[];
  expected: ExampleCell[];
  /** What the agent answers for each agent decision. */
  answers: ExampleCell[];
  /** The codes of the errors that the evaluation must report. */
  errors: string[];
  /** An ISO 8601 time with an offset. */
  now?: string;
  tolerance?: number;
}

/** A condition on the model's inputs and decisions that should always hold. Its position is that of its text. */
export interface Property extends Position {
  text: string;
  description?: string;
}
