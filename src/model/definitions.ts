// A decision model as plain data: the requirements graph and its types, whatever format it was read from.
import type { Element, InformationItem, XmlElement } from "./element.ts";
import type { Expression, FunctionDefinition, UnaryTests } from "./expression.ts";
import type { SourcePart } from "./positions.ts";
import type { Example, Property } from "./tests.ts";

export type DmnVersion = "1.1" | "1.2" | "1.3" | "1.4" | "1.5" | "1.6";

export interface Definitions extends Element {
  name: string;
  namespace?: string;
  /** The version of DMN XML that the model was written in, which a conversion keeps; absent for other origins. */
  dmnVersion?: DmnVersion;
  /** Present where the model was written in VDJ, whose rules differ a little from DMN's. A conversion keeps it. */
  sourceFormat?: "vdj";
  /** The model's own version, as its authors number it. */
  version?: string;
  conformanceLevel?: "s-feel" | "feel";
  expressionLanguage?: string;
  typeLanguage?: string;
  exporter?: string;
  exporterVersion?: string;
  /** The XML namespaces declared on the root, by prefix, where "" is the default one; and KIE's, wherever declared. */
  prefixes?: Record<string, string>;
  imports: Import[];
  itemDefinitions: ItemDefinition[];
  inputData: InputData[];
  decisions: Decision[];
  knowledgeModels: KnowledgeModel[];
  decisionServices: DecisionService[];
  knowledgeSources: KnowledgeSource[];
  /** The ids of the graph's elements, in the order of the XML that they were read from. */
  elementOrder?: string[];
  /** The DMNDI element, as it was read. */
  diagrams?: XmlElement;
  /** Only Markdown has a place for these two. No answer depends on them. */
  examples?: Example[];
  properties?: Property[];
  /** Where the parts of a Markdown model stand in its text. */
  positions?: SourcePart;
}

export interface Import extends Element {
  /** The prefix of the imported names. Where it is empty they join the model's own. */
  name: string;
  namespace: string;
  locationUri?: string;
  importType?: string;
}

export interface ItemDefinition extends Element {
  name: string;
  /** A FEEL type, an item definition, or `import.item`. Readers remove DMN 1.1's XML prefixes. */
  typeRef?: string;
  typeLanguage?: string;
  isCollection?: boolean;
  /** On a component: the field may be absent. */
  optional?: boolean;
  /** Constrains each item of a collection. */
  allowedValues?: UnaryTests;
  /** Constrains a collection as a whole. */
  typeConstraint?: UnaryTests;
  components?: ItemDefinition[];
  functionItem?: Element & { parameters: InformationItem[]; outputTypeRef?: string };
}

/** Points at an element of the graph. The inherited fields describe the requirement itself. */
export interface Reference extends Element {
  /** The id of the element pointed at. */
  target: string;
  /** The namespace of the model that holds it; absent for this model. */
  namespace?: string;
  /** What an authority requirement points at, where that is no knowledge source. */
  role?: "requiredDecision" | "requiredInput";
}

/** A node of the requirements graph. Readers give it its name as an id where the source has none. */
export interface GraphElement extends Element {
  id: string;
  name: string;
}

export interface Requirements {
  requiredInputs: Reference[];
  requiredDecisions: Reference[];
  requiredKnowledge: Reference[];
  authorityRequirements: Reference[];
}

export interface InputData extends GraphElement {
  variable?: InformationItem;
}

export interface Decision extends GraphElement, Requirements {
  question?: string;
  allowedAnswers?: string;
  variable?: InformationItem;
  logic?: Expression;
}

/** Only VDJ lets a knowledge model require inputs and decisions. */
export interface KnowledgeModel extends GraphElement, Requirements {
  variable?: InformationItem;
  logic?: FunctionDefinition;
}

export interface DecisionService extends GraphElement {
  variable?: InformationItem;
  outputDecisions: Reference[];
  encapsulatedDecisions: Reference[];
  inputDecisions: Reference[];
  inputData: Reference[];
}

export interface KnowledgeSource extends GraphElement {
  type?: string;
  owner?: string;
  locationUri?: string;
  authorityRequirements: Reference[];
}
