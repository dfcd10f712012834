// Problems as workflow commands, which GitHub Actions shows as annotations on a pull request.
import { describeProblem, type Problem, repositoryPath } from "./problem.ts";

const commands = { error: "error", warning: "warning", note: "notice" } as const;

export function annotationOf(problem: Problem): string {
  const { file, line, character } = problem.location;
  const properties = Object.entries({ file: file && repositoryPath(file), line, col: character, title: problem.code })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const message = describeProblem(problem).replace(/[%\r\n]/g, encodeURIComponent);
  return `::${commands[problem.severity]} ${properties.join(",")}::${message}`;
}
