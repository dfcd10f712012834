// Completes a decision service, once the requirements of its decisions are known.
import { didYouMean } from "../../diagnostics/index.ts";
import type { Decision, DecisionService, Definitions, Reference } from "../../model/index.ts";
import { malformed } from "./blocks.ts";
import { namesIn } from "./inline.ts";
import type { Setting } from "./sections.ts";

export interface WrittenService {
  service: DecisionService;
  outputs: Setting;
  inputs?: Setting;
}

/** With no `Inputs` line, a service takes all the inputs that its outputs need, in the order of their declaration. */
export function completeService({ service, outputs, inputs }: WrittenService, model: Definitions): void {
  const { inputData, decisions } = model;
  const named = <Element extends { id: string; name: string }>(setting: Setting, elements: Element[], what: string) =>
    namesIn(setting.value).map((name) => {
      const found = elements.find((each) => each.name === name) ?? elements.find(({ id }) => id === name);
      if (found) return found;
      throw malformed(
        `"${name}" is no ${what} of the model`,
        setting,
        didYouMean(
          name,
          elements.map((each) => each.name),
        ),
      );
    });
  const results = named(outputs, decisions, "decision");
  const given = inputs && named(inputs, [...inputData, ...decisions], "input or decision");
  const inside = new Set<Decision>(results);
  for (const { requiredDecisions } of inside)
    for (const each of decisions)
      if (!given?.includes(each) && requiredDecisions.some(({ target }) => target === each.id)) inside.add(each);
  const isNeeded = ({ id }: { id: string }) =>
    [...inside].some(({ requiredInputs }) => requiredInputs.some(({ target }) => target === id));
  const references = (elements: { id: string }[]): Reference[] => elements.map(({ id }) => ({ target: id }));
  const data = given?.filter((each) => inputData.includes(each));
  if (data?.some((each, at) => each !== given![at]))
    throw malformed("a service takes its input data first, and then its decisions", inputs!, "put them in that order");
  service.outputDecisions = references(results);
  service.encapsulatedDecisions = references([...inside].slice(results.length));
  service.inputData = references(data ?? inputData.filter(isNeeded));
  service.inputDecisions = references(given?.slice(data!.length) ?? []);
}
