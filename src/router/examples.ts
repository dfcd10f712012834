// Labelled examples, as training and testing take them.
import { RulingError } from "../diagnostics/index.ts";
import { checkRouteRequest } from "./checks.ts";

export interface Example {
  text: string;
  route: string;
}

/** Throws an error that names the row and the field, unless each row has a text and a route. */
export function checkExamples<Row extends Example & { language?: unknown }>(rows: Iterable<Row>, name: string): Row[] {
  if (typeof rows !== "object" || !rows?.[Symbol.iterator]) {
    throw new RulingError("invalid-route-examples", `the ${name} must be a list of { text, route } rows`);
  }
  return Array.from(rows, (row, index) => {
    const fail = (input: string, message: string) =>
      new RulingError("invalid-route-examples", `in the ${name}, ${message}`, { row: index + 1, input });
    try {
      checkRouteRequest({ text: row?.text, language: row?.language });
    } catch (error) {
      throw fail((error as RulingError).location.input!, (error as RulingError).message);
    }
    if (typeof row.route !== "string" || row.route.trim() === "")
      throw fail("route", '"route" is missing: it must be a name');
    return row;
  });
}
