import type { Definitions } from "./definitions.ts";

/** The lists of a model with nothing in it. A record's hash depends on the order of these keys. */
export const noElements = (): Omit<Definitions, "name"> => ({
  imports: [],
  itemDefinitions: [],
  inputData: [],
  decisions: [],
  knowledgeModels: [],
  decisionServices: [],
  knowledgeSources: [],
});
