// The renames that were made in a draft, as plain data, so that saving can repeat them in the model's tests.
import type { RenameTarget } from "ruling/analysis";
import type { Definitions, Expression } from "ruling/formats";
import { allBoxes } from "../../../src/model/walk.ts";
import { elementsOf } from "../forms/names.ts";

export interface Rename {
  kind: RenameTarget["kind"];
  /** The element's name, and then the names that lead to a field of it. The last one is what was renamed. */
  path: string[];
  /** The position, among the element's boxes, of the one that declares the field. */
  box?: number;
  to: string;
}

/** A model, with the rename that made it. */
export interface Renamed {
  definitions: Definitions;
  rename: Rename;
}

const boxesOf = ({ decisions, knowledgeModels }: Definitions, owner: string): Expression[] =>
  allBoxes([...decisions, ...knowledgeModels].find(({ name }) => name === owner)?.logic);

export function renameOf(model: Definitions, { kind, name: key, field = [], box }: RenameTarget, to: string): Rename {
  // A target may give an id in place of the name.
  const elements = kind === "type" || kind === "import" ? [] : elementsOf(model);
  const { name = key } = elements.find((each) => each.name === key) ?? elements.find(({ id }) => id === key) ?? {};
  return { kind, path: [name, field].flat(), box: box && boxesOf(model, name).indexOf(box), to };
}

export const targetIn = (model: Definitions, { kind, path: [name, ...field], box }: Rename): RenameTarget => ({
  ...{ kind, name, field },
  box: box === undefined ? undefined : boxesOf(model, name)[box],
});

const reversed = ({ path, to, ...rest }: Rename): Rename => ({ ...rest, path: path.with(-1, to), to: path.at(-1)! });

/** The renames that lead from the saved state to the present one. Those that were saved and then undone are reversed. */
export const renamesBetween = (saved: Rename[], present: Rename[]): Rename[] => [
  ...saved
    .filter((each) => !present.includes(each))
    .reverse()
    .map(reversed),
  ...present.filter((each) => !saved.includes(each)),
];
