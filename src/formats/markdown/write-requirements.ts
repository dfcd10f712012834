// Markdown writes no requirements and declares every input. This checks that the names alone give the model's own graph.
import { type Location, RulingError } from "../../diagnostics/index.ts";
import { importsModel } from "../../model/imports.ts";
import type { Definitions, InputData, Reference } from "../../model/index.ts";
import { agentDecisionsIn } from "../../model/walk.ts";
import type { Dropped } from "../dropped.ts";
import { hasProcessVariables } from "../namespaces.ts";
import { NameIndex, type Owner, type Read } from "./requirements.ts";

export function refuse(reason: string, location: Location = {}): never {
  throw new RulingError(
    "conversion-refused",
    `Markdown cannot carry the model: ${reason}`,
    location,
    "keep this model in its present format",
  );
}

const ownersOf = ({ decisions, knowledgeModels }: Definitions): Owner[] => [...decisions, ...knowledgeModels];
const elementsOf = (model: Definitions) => [...model.inputData, ...ownersOf(model), ...model.decisionServices];

export const placeOf = (owner: Owner, { decisions }: Definitions): Location => ({
  [decisions.includes(owner) ? "decision" : "knowledgeModel"]: owner.name,
});

/** The model less the knowledge models that have no logic and that no logic calls. */
export function withoutDrawings(model: Definitions, dropped: Dropped): Definitions {
  const empty = model.knowledgeModels.filter(({ logic }) => !logic);
  if (empty.length === 0) return model;
  const index = new NameIndex(model);
  const called = ownersOf(model).flatMap(
    (owner) => index.requirementsOf(owner, index.readsOf(owner)).requiredKnowledge,
  );
  const drawings = empty.filter(({ id }) => !called.some(({ target }) => target === id));
  for (const { name } of drawings) dropped.add("empty knowledge model", name);
  const isKept = (id: string) => !drawings.some((each) => each.id === id);
  const kept = <Each extends Owner>(owners: Each[]) =>
    owners
      .filter(({ id }) => isKept(id))
      .map((owner) => ({
        ...owner,
        requiredKnowledge: owner.requiredKnowledge.filter(({ target }) => isKept(target)),
      }));
  return { ...model, decisions: kept(model.decisions), knowledgeModels: kept(model.knowledgeModels) };
}

/** Where undeclared names read the caller's inputs, the model with an input for each. */
export function withAllInputs(model: Definitions): Definitions {
  const isVendors = hasProcessVariables(model);
  if (model.inputData.length > 0 && !isVendors) return model;
  const index = new NameIndex(model);
  const reads = ownersOf(model).flatMap((owner) => index.readsOf(owner));
  const names = new Set(index.undeclared(reads).map(({ path }) => path[0]));
  const isUnclear = ({ path: [name], isInFilter, isCalled }: Read) =>
    !isCalled &&
    !index.isDeclared(name) &&
    !names.has(name) &&
    !(isInFilter && (index.fields.has(name) || name === "item"));
  const unclear = names.size > 0 && !isVendors && reads.find(isUnclear);
  if (unclear)
    refuse(`"${unclear.path[0]}" may be an input that is not declared, or a field or a function`, unclear.location);
  const ids = new Set(elementsOf(model).map(({ id }) => id));
  const added = [...names].map((name): InputData => ({ id: ids.has(name) ? `input ${name}` : name, name }));
  return { ...model, inputData: [...model.inputData, ...added] };
}

/** Gives what a reference points at as one string, however it is spelt; `undefined` where it points at nothing. */
export function targetFinder(model: Definitions, imported: readonly Definitions[]) {
  const find = (owner: Definitions, target: string) => {
    const elements = elementsOf(owner);
    return elements.find(({ id }) => id === target) ?? elements.find(({ name }) => name === target);
  };
  const byId = new Map(elementsOf(model).map((each) => [each.id, each]));
  return ({ target, namespace }: Reference): string | undefined => {
    if (namespace === undefined) return (byId.get(target) ?? find(model, target))?.id;
    const other = imported.find((each) => each.namespace === namespace);
    const { name = namespace } = model.imports.filter(importsModel).find((each) => each.namespace === namespace) ?? {};
    return `${name}.${(other && find(other, target)?.name) ?? target}`;
  };
}

/** Refuses a requirement that the Markdown has and the model lacks, and counts those that no logic reads as dropped. */
export function compareRequirements(
  source: Definitions,
  model: Definitions,
  back: Definitions,
  { imported, hasQuirks }: { imported: readonly Definitions[]; hasQuirks: boolean },
  dropped: Dropped,
): void {
  const targetOf = targetFinder(model, imported);
  const names = new Map(elementsOf(model).map(({ id, name }) => [id, name]));
  const inputs = new Set(model.inputData.map(({ id }) => id));
  const isVendors = hasProcessVariables(model);
  const isLenient = isVendors || model.sourceFormat === "vdj";
  const required = (owner: Owner) => {
    const fallbacks = agentDecisionsIn(owner.logic).flatMap(({ policy }) =>
      policy?.fallbackDecision ? { target: policy.fallbackDecision } : [],
    );
    const references = [
      ...(isVendors ? [] : owner.requiredInputs),
      ...owner.requiredDecisions,
      ...owner.requiredKnowledge,
      ...fallbacks,
    ];
    const targets = references.map(
      (each) =>
        targetOf(each) ??
        refuse(`"${owner.name}" requires "${each.target}", which does not exist`, placeOf(owner, model)),
    );
    return new Set(targets.filter((id) => id !== owner.id));
  };
  let index: NameIndex | undefined;
  const before = new Map(ownersOf(model).map((owner) => [owner.id, required(owner)]));
  const after = new Map(ownersOf(back).map((owner) => [owner.id, required(owner)]));
  for (const owner of ownersOf(model)) {
    const [declared, read] = [before.get(owner.id)!, after.get(owner.id)!];
    const reached = new Set(declared);
    if (isLenient) for (const id of reached) for (const next of before.get(id) ?? []) reached.add(next);
    if (model.sourceFormat === "vdj") for (const { id } of model.decisionServices) reached.add(id);
    for (const id of read) {
      if (reached.has(id) || (inputs.has(id) && source.inputData.length === 0)) continue;
      refuse(
        `"${owner.name}" names "${names.get(id) ?? id}" and does not require it, and in Markdown it would`,
        placeOf(owner, model),
      );
    }
    for (const id of declared) {
      if (read.has(id)) continue;
      const name = names.get(id) ?? id;
      const effect = effectOfUnread(owner, id);
      if (effect) refuse(`"${owner.name}" requires "${name}" without naming it, and ${effect}`, placeOf(owner, model));
      dropped.add("unread requirement", `${owner.name} → ${name}`);
    }
  }

  /** Why the answers could change without a requirement that no logic names. */
  function effectOfUnread(owner: Owner, id: string): string | undefined {
    const isDecision = model.decisions.some((each) => each.id === id);
    if (isDecision && ![...after.values()].some((targets) => targets.has(id)))
      return "it would become one of the model's results";
    // Other engines fail a decision whose requirement fails, and their extensions read what no logic names.
    if (hasQuirks && (owner.logic || owner.extensions?.length)) return "its engine may use it all the same";
    index ??= new NameIndex(model);
    const reads = index.readsOf(owner);
    const readsImportWhole = reads.some(
      ({ path }) => path.length === 1 && model.imports.some(({ name }) => name === path[0]),
    );
    return readsImportWhole || index.undeclared(reads).length > 0 ? "its logic may mean it by another name" : undefined;
  }
}
