// Parses the texts of one model, by its dialect and at its conformance level.
import { baseVocabulary } from "../feel/builtins/vocabulary.ts";
import { contextKeysIn } from "../feel/syntax/keys.ts";
import { beyondSimpleExpression, beyondSimpleTests } from "../feel/syntax/s-feel.ts";
import type { Node, UnaryTestsNode } from "../feel/syntax/tree.ts";
import { type KnownNames, Vocabulary } from "../feel/syntax/vocabulary.ts";
import type { Expression, InputClause, ItemDefinition, TypeSpec } from "../model/index.ts";
import { allBoxes } from "../model/walk.ts";
import type { Unit } from "./tree.ts";

function beyondSimple({ start, end }: Node): Node {
  const hint = 'set the conformance level to "feel"';
  return {
    kind: "invalid",
    code: "beyond-s-feel",
    message: "this needs full FEEL, but the model is S-FEEL",
    hint,
    start,
    end,
  };
}

export function parseExpressionIn(
  { definitions, dialect }: Unit,
  text: string,
  language: string | undefined,
  known: KnownNames,
): Node {
  const node = dialect.parseExpression(text, { language: language || definitions.expressionLanguage, known });
  const beyond = definitions.conformanceLevel === "s-feel" && beyondSimpleExpression(node);
  return beyond ? beyondSimple(beyond) : node;
}

export function parseTestsIn(
  { definitions, dialect }: Unit,
  text: string,
  language: string | undefined,
  known: KnownNames,
  column?: InputClause,
): UnaryTestsNode {
  const tests = dialect.parseUnaryTests(text, { language: language || definitions.expressionLanguage, known, column });
  const beyond = definitions.conformanceLevel === "s-feel" && beyondSimpleTests(tests);
  return beyond ? { negated: false, tests: [beyondSimple(beyond)] } : tests;
}

function itemNames({ name, components = [] }: ItemDefinition): string[] {
  return [name, ...components.flatMap(itemNames)];
}

function specNames({ components = {} }: TypeSpec = {}): string[] {
  return Object.entries(components).flatMap(([name, spec]) => [name, ...specNames(spec)]);
}

function entryNames(box: Expression): (string | undefined)[] {
  switch (box.kind) {
    case "context":
      return box.entries.map(({ variable }) => variable?.name);
    case "relation":
      return box.columns.map(({ name }) => name);
    case "decisionTable":
      return box.outputs.map(({ name }) => name);
    case "agentDecision":
      return specNames(box.outputType);
    case "literalExpression":
      return box.text.includes("{") ? contextKeysIn(box.text) : [];
    default:
      return [];
  }
}

/** Every name that may follow a dot in these models: of types, fields, entries, outputs and imported elements. */
export function fieldVocabulary(units: readonly Unit[]): Vocabulary {
  const vocabulary = new Vocabulary(baseVocabulary(units[0].library));
  for (const unit of units) {
    const { imports, itemDefinitions, inputData, decisions, knowledgeModels, decisionServices } = unit.definitions;
    const boxes = [...decisions, ...knowledgeModels].flatMap(({ logic }) => allBoxes(logic));
    const elements = [
      ...imports,
      ...decisions,
      ...(unit === units[0] ? [] : [...inputData, ...knowledgeModels, ...decisionServices]),
    ];
    for (const name of [
      ...itemDefinitions.flatMap(itemNames),
      ...boxes.flatMap(entryNames),
      ...elements.map((each) => each.name),
    ]) {
      if (name) vocabulary.add(name);
    }
  }
  return vocabulary;
}
