// Completes the diagnostics of a loaded Markdown model with their lines and columns.
import { type Diagnostic, didYouMean, isWorthSeeking } from "../../diagnostics/index.ts";
import type { Definitions } from "../../model/index.ts";
import { positioned } from "../../model/positions.ts";

type Reporting = { diagnostics: readonly Diagnostic[] };

interface Loaded extends Reporting {
  evaluate(...args: never[]): Reporting;
  evaluateAsync(...args: never[]): Promise<Reporting>;
}

/** A model with no Markdown among its documents stays as it is, and pays nothing. */
export function withPositions<Model extends Loaded>(
  model: Model,
  documents: readonly { definitions: Definitions; file?: string }[],
): Model {
  if (!documents.some(({ definitions }) => definitions.positions)) return model;
  const complete = (found: Diagnostic, index: number): Diagnostic => {
    const root = documents.find(({ file }) => file === found.location.file)?.definitions.positions;
    if (!root) return found;
    const {
      code,
      hint,
      location: { text = "", start, end },
    } = found;
    if (code !== "unknown-name" || hint || !isWorthSeeking({ length: index })) return positioned(found, root);
    // The engine suggests only what an element requires, and a misspelt name has made it require nothing.
    const meant = didYouMean(
      text.slice(start, end),
      root.parts!.map(({ name }) => name!),
    );
    return positioned({ ...found, hint: meant ?? 'if it is an input, declare it under "## Inputs"' }, root);
  };
  const completed = <Result extends Reporting>(result: Result): Result =>
    result.diagnostics.length > 0 ? Object.assign(result, { diagnostics: result.diagnostics.map(complete) }) : result;
  const [evaluate, evaluateAsync] = [model.evaluate.bind(model), model.evaluateAsync.bind(model)];
  return Object.assign(completed(model), {
    evaluate: (...args: never[]) => completed(evaluate(...args)),
    evaluateAsync: (...args: never[]) => evaluateAsync(...args).then(completed),
  });
}
