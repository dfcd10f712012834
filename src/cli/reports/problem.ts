// What `check`, `test` and `verify` have to say, in the one form that annotations and SARIF are made from.
import { relative, resolve, sep } from "node:path";
import { type Diagnostic, formatLocation } from "../../diagnostics/index.ts";

export interface Problem extends Diagnostic {
  /** Further lines, such as an input that shows it. */
  details?: string[];
}

/** The message with all that a line and a column do not tell. */
export function describeProblem({ message, location, hint, details = [] }: Problem): string {
  const place = formatLocation({ ...location, file: undefined, line: undefined, character: undefined });
  return [message, ...(place ? [`in ${place}`] : []), ...details, ...(hint ? [`hint: ${hint}`] : [])].join("\n");
}

/** Code hosts want paths from the repository's root, also where a step runs in a folder below it. */
export const repositoryRoot = (): string => resolve(process.env.GITHUB_WORKSPACE || ".");

export const repositoryPath = (file: string): string => relative(repositoryRoot(), file).replaceAll(sep, "/");
