// A result that is stored as JSON is passed on as that text.
import { stringifyJson } from "../../index.ts";

/** A job's result that is JSON already, and too large to parse and write again without holding up other callers. */
export class JsonText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export const jsonOf = (result: unknown): string => (result instanceof JsonText ? result.text : stringifyJson(result));
