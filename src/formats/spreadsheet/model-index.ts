// A model's parts by name, for the tables of a spreadsheet: what their cells may use, and the graph that they add to.

import type {
  Decision,
  Definitions,
  GraphElement,
  InputData,
  ItemDefinition,
  KnowledgeModel,
  Requirements,
} from "../../model/index.ts";
import type { ScalarKind } from "../../rows/values/cell-reader.ts";
import { noRequirements } from "../shape.ts";
import { isKnowledgeModel, type TableOwner } from "./carried.ts";
import { Names } from "./names.ts";
import { typeNamed } from "./vocabulary.ts";

/** The first part of each name. */
const byName = <Part extends { name: string }>(parts: Part[]) =>
  new Map(parts.toReversed().map((part) => [part.name, part]));

const fieldsOf = ({ components = [] }: ItemDefinition): string[] =>
  components.flatMap((each) => [each.name, ...fieldsOf(each)]);

export class ModelIndex {
  readonly names = new Names();
  readonly inputs: Map<string, InputData>;
  private readonly model: Definitions;
  private readonly decisions: Map<string, Decision>;
  private readonly knowledgeModels: Map<string, KnowledgeModel>;
  private readonly items: Map<string, ItemDefinition>;
  private readonly ids: Set<string>;

  constructor(model: Definitions) {
    const { inputData, decisions, knowledgeModels, decisionServices, imports, itemDefinitions } = model;
    const elements = [...inputData, ...decisions, ...knowledgeModels, ...decisionServices];
    this.model = model;
    this.inputs = byName(inputData);
    this.decisions = byName(decisions);
    this.knowledgeModels = byName(knowledgeModels);
    this.items = byName(itemDefinitions);
    this.ids = new Set(elements.map(({ id }) => id));
    for (const { name } of [...elements, ...imports]) this.names.add(name);
    for (const name of itemDefinitions.flatMap(fieldsOf)) this.names.addField(name);
  }

  /** The names that a formula in this owner's table may use. */
  namesIn(owner: TableOwner): Names {
    if (!isKnowledgeModel(owner)) return this.names;
    const names = new Names(this.names);
    for (const { name } of owner.logic!.parameters) names.add(name);
    return names;
  }

  /** How the cells of a column are read: by its type or, with none, by the type of the input that it names. */
  kindOf(typeRef: string | undefined, expression = ""): ScalarKind {
    let name = typeRef ?? this.inputs.get(expression)?.variable?.typeRef;
    for (let step = 0; name !== undefined && step < 20; step++) {
      const item = this.items.get(name);
      if (item?.isCollection) break;
      if (!item) {
        const type = /^(?:integer|long|double)$/.test(typeNamed(name) ?? name) ? "number" : typeNamed(name);
        return type?.endsWith("duration") ? "duration" : ((type as ScalarKind | undefined) ?? "any");
      }
      name = item.typeRef;
    }
    return "any";
  }

  addDecision(name: string): Decision {
    const decision = { ...this.element(name), ...noRequirements() };
    this.model.decisions.push(decision);
    if (!this.decisions.has(name)) this.decisions.set(name, decision);
    return decision;
  }

  /** `Applicant.Age` adds the input Applicant, whose type is a structure with the field Age. */
  addInput([name, ...fields]: string[], typeRef: string | undefined): void {
    if (this.decisions.has(name) || this.knowledgeModels.has(name)) return;
    if (!this.inputs.has(name)) {
      const structure = fields.length > 0 ? { name: `t${name}`, components: [] } : undefined;
      const input = { ...this.element(name), variable: { name, typeRef: structure?.name ?? typeRef } };
      this.model.inputData.push(input);
      this.inputs.set(name, input);
      if (structure) this.model.itemDefinitions.push(structure);
      if (structure && !this.items.has(structure.name)) this.items.set(structure.name, structure);
    }
    let item = this.items.get(this.inputs.get(name)!.variable?.typeRef ?? "");
    for (const [depth, field] of fields.entries()) {
      const components: ItemDefinition[] | undefined = item?.components;
      const added =
        depth === fields.length - 1 ? { name: field, typeRef: typeRef ?? "Any" } : { name: field, components: [] };
      item = components?.find((each) => each.name === field) ?? components?.[components.push(added) - 1];
      if (item) this.names.addField(field);
    }
  }

  addRequirements(owner: Requirements, names: Iterable<string>): void {
    const lists = [
      [this.inputs, owner.requiredInputs],
      [this.decisions, owner.requiredDecisions],
      [this.knowledgeModels, owner.requiredKnowledge],
    ] as const;
    for (const [elements, references] of lists) {
      const required = new Set(references.map(({ target }) => target));
      for (const name of names) {
        const target = elements.get(name)?.id;
        if (target === undefined || required.has(target)) continue;
        required.add(target);
        references.push({ target });
      }
    }
  }

  private element(name: string): GraphElement {
    let id = name;
    while (this.ids.has(id)) id += "_";
    this.ids.add(id);
    this.names.add(name);
    return { id, name };
  }
}
