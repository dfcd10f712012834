// JSON Schemas of a model's inputs and outputs: from declared types and, where there are none, from how values are used.

import type { CompiledModel } from "../../engine/index.ts";
import { type HostValue, toHost } from "../../feel/host/write.ts";
import { Context } from "../../feel/values/context.ts";
import { anyType, builtinTypes, type FeelType, listType } from "../../feel/values/type.ts";
import { ANY_KIND, isList, kindBit, kindBits, TEMPORAL_KINDS } from "../../feel/values/value.ts";
import { type GraphNode, inputsOf, nodesOf, type Selection, type Usage, usageOf } from "../../resolve/index.ts";
import { unmetered } from "../budget.ts";
import { addTo } from "../groups.ts";
import { isPlainType, valuesOfType } from "../sets/classes.ts";
import { NOT_NULL, nameOfKind, ValueSet } from "../sets/value-set.ts";
import type { TableLogic } from "../terms/table-logic.ts";
import type { Term } from "../terms/term.ts";
import type { Terms } from "../terms/terms.ts";
import { translate } from "../terms/translation.ts";

/** The part of JSON Schema 2020-12 that is written here. */
export interface JsonSchema {
  $schema?: string;
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
  title?: string;
  description?: string;
  type?: string | string[];
  format?: string;
  enum?: HostValue[];
  examples?: HostValue[];
  minimum?: HostValue;
  maximum?: HostValue;
  exclusiveMinimum?: HostValue;
  exclusiveMaximum?: HostValue;
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  anyOf?: JsonSchema[];
  /** The texts that are forbidden, or `{}` on an input for which JSON has no value that the model would accept. */
  not?: JsonSchema;
}

export interface ModelSchemas {
  inputs: JsonSchema;
  outputs: JsonSchema;
}

type Property = [name: string, schema: JsonSchema, required: boolean];

const DIALECT = "https://json-schema.org/draft/2020-12/schema";
const MAX_DEPTH = 8;
const MAX_INLINE_FIELDS = 1000;
const MAX_EXAMPLES = 20;

// JSON Schema's formats for times need an offset, and that for durations has no sign or fraction, so these are described.
const ofKind: Record<number, JsonSchema> = {
  [kindBits.boolean]: { type: "boolean" },
  [kindBits.number]: { type: "number" },
  [kindBits.string]: { type: "string" },
  [kindBits.date]: { type: "string", format: "date" },
  [kindBits.time]: { type: "string", description: 'A time, such as "14:30:00".' },
  [kindBits["date and time"]]: { type: "string", description: 'A date and time, such as "2026-03-31T14:30:00Z".' },
  [kindBits["days and time duration"]]: { type: "string", description: 'A duration, such as "P2DT12H".' },
  [kindBits["years and months duration"]]: { type: "string", description: 'A duration, such as "P1Y6M".' },
  [kindBits.list]: { type: "array" },
  [kindBits.context]: { type: "object" },
  [kindBits.range]: { type: "string", description: "A range, as FEEL writes it." },
  [kindBits.function]: { type: "string", description: "A function, as FEEL writes its parameters." },
};

/** Whether a `Date` serves too. */
export const takesDate = ({ format, description }: JsonSchema): boolean =>
  format === "date" || !!description?.includes(ofKind[kindBits["date and time"]].description!);

const bitsOf = (kinds: number): number[] => Object.values(kindBits).filter((bit) => bit & kinds & ~kindBits.null);
const isOpen = (schema: JsonSchema): boolean => !schema.type && !schema.anyOf && !schema.$ref && !schema.not;

function anyOf(schemas: readonly JsonSchema[]): JsonSchema {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  if (distinct.length <= 1) return distinct[0] ?? { type: "null" };
  return distinct.some(isOpen) ? {} : { anyOf: distinct };
}

function orNull(schema: JsonSchema): JsonSchema {
  if (isOpen(schema) || [schema.type].flat().includes("null")) return schema;
  if (schema.not && !schema.type) return { type: "null", description: schema.description };
  if (!schema.type) return { anyOf: [...(schema.anyOf ?? [schema]), { type: "null" }] };
  return { ...schema, type: [schema.type, "null"].flat(), ...(schema.enum && { enum: [...schema.enum, null] }) };
}

function objectOf(properties: readonly Property[]): JsonSchema {
  const required = properties.filter(([, , isRequired]) => isRequired).map(([name]) => name);
  return {
    type: "object",
    properties: Object.fromEntries(properties.map(([name, schema]) => [name, schema])),
    ...(required.length > 0 && { required }),
  };
}

/** `order` lists values as the model does. */
function ofSet(values: ValueSet, whole = false, order: readonly unknown[] = []): JsonSchema {
  if (values.rest) return {};
  return anyOf(
    bitsOf(values.kinds).flatMap((bit): JsonSchema[] => {
      const own = values.and(ValueSet.ofKinds(bit));
      const points = bit === kindBits.boolean && own.lines.size === 2 ? undefined : own.points();
      const schema = bit === kindBits.number && whole ? { type: "integer" } : ofKind[bit];
      const places = new Map(order.map((value, at) => [value, at]));
      if (points)
        return [
          {
            ...schema,
            enum: points
              .sort((a, b) => (places.get(a) ?? -1) - (places.get(b) ?? -1))
              .map((point) => toHost(point, "auto")),
          },
        ];
      const forbidden = bit === kindBits.string ? ValueSet.ofKinds(bit).minus(own).points() : undefined;
      if (forbidden?.length) return [{ ...schema, not: { enum: forbidden as string[] } }];
      if (bit !== kindBits.number) return [schema];
      return own.intervals("number").map(({ from, to }) => ({
        ...schema,
        ...(from && { [from.after ? "exclusiveMinimum" : "minimum"]: toHost(from.value, "auto") }),
        ...(to && { [to.after ? "maximum" : "exclusiveMaximum"]: toHost(to.value, "auto") }),
      }));
    }),
  );
}

const ofScalarType = (type: FeelType): JsonSchema =>
  ofSet(valuesOfType(type).and(NOT_NULL), false, type.constraints.at(-1)?.values);

/** Those of the values that every column and parameter which gets the input allows, unless that leaves none. */
function allowedBy(usage: Usage | undefined, values: ValueSet): ValueSet {
  const types = [...(usage?.allowed ?? [])].filter(isPlainType);
  const shared = types.reduce((set, type) => set.and(valuesOfType(type)), values.and(NOT_NULL));
  return shared.isEmpty ? values.and(NOT_NULL) : shared;
}

/** Adds the strings that tests name, for one that may be any. */
function withExamples(schema: JsonSchema, usage: Usage | undefined): JsonSchema {
  const isFree = schema.type === "string" && !schema.enum && !!usage?.texts.size;
  return isFree ? { ...schema, examples: [...usage.texts].slice(0, MAX_EXAMPLES) } : schema;
}

class Writer {
  readonly definitions = new Map<FeelType["fields"], { name: string; schema?: JsonSchema }>();
  private readonly terms: Terms;
  /** Any part of an output may be null, and any part of an input only where the model is ready for that. */
  private readonly isInput: boolean;
  /** Whether any input or field may be left out, as in a dialect that reads an absent one as null with no word. */
  private readonly isLoose: boolean;
  private readonly open = new Set<FeelType["fields"]>();
  private readonly written = new Set<FeelType["fields"]>();
  private inlineFields = 0;

  constructor(terms: Terms, isInput: boolean, isLoose = false) {
    this.terms = terms;
    this.isInput = isInput;
    this.isLoose = isLoose;
  }

  /** An input, or a field of an input or an output. */
  property(name: string, type: FeelType, usage: Usage | undefined, isMarkedOptional = false): Property {
    const schema = withExamples(this.ofType(type, usage), usage);
    const isOptional = isMarkedOptional || this.isLoose || !!usage?.mayBeAbsent;
    // A chain of values of one type must be able to end.
    if (schema.$ref) return [name, orNull(schema), !isOptional && (!this.isInput || !!usage?.isRead)];
    const isNullable = !this.isInput || isOptional || usage?.isTestedForNull;
    return [name, isNullable ? orNull(schema) : schema, !isOptional];
  }

  /** `usage` adds what the model's use of the value shows. */
  ofType(type: FeelType, usage?: Usage): JsonSchema {
    if (type.kinds === ANY_KIND && type.constraints.length === 0) return usage ? this.ofUsage(usage) : {};
    if (type.kinds === kindBits.list) {
      const items = this.ofType(type.item ?? anyType, usage?.item);
      return { type: "array", ...(!isOpen(items) && { items: this.isInput ? items : orNull(items) }) };
    }
    const { fields } = type;
    if (!fields) {
      if (type.kinds === kindBits.context && usage?.fields.size) return this.ofUsage(usage);
      return ofSet(
        allowedBy(usage, valuesOfType(type)),
        type.isWhole || usage?.isWhole,
        type.constraints.at(-1)?.values,
      );
    }
    // A type needs a name where it holds itself, or where writing it out each time would grow without bound.
    const isRepeat = this.written.has(fields) && this.inlineFields > MAX_INLINE_FIELDS;
    const isKnown = this.definitions.has(fields);
    if ((this.open.has(fields) || isRepeat) && !isKnown)
      this.definitions.set(fields, {
        name: `${builtinTypes.has(type.name) ? "Item" : type.name.replace(/\W/g, "")}${this.definitions.size ? `_${this.definitions.size}` : ""}`,
      });
    const reference = (): JsonSchema => ({ $ref: `#/$defs/${this.definitions.get(fields)!.name}` });
    if (isKnown || this.open.has(fields)) return reference();
    this.open.add(fields);
    this.written.add(fields);
    this.inlineFields += fields.length;
    const properties = fields.map(({ name, type: own, optional }) =>
      this.property(name, own, usage?.fields.get(name), optional),
    );
    this.open.delete(fields);
    if (!this.definitions.has(fields)) return objectOf(properties);
    this.definitions.get(fields)!.schema = objectOf(properties);
    return reference();
  }

  private ofUsage(usage: Usage): JsonSchema {
    const { likelyKinds: kinds, fields, isWhole, needsTemporal } = usage;
    if (kinds === kindBits.list) return this.ofType(listType(anyType), usage);
    if (kinds === kindBits.context && fields.size > 0)
      return objectOf([...fields].map(([name, field]) => this.property(name, anyType, field)));
    if (needsTemporal && !(kinds & ~TEMPORAL_KINDS)) {
      const [kind] = bitsOf(kinds);
      const [name, { format }] = [nameOfKind(kind), ofKind[kind]];
      return {
        ...(format && { format }),
        not: {},
        description: `The model needs a ${name} here, and reads text as one only where the type ${name} is declared.`,
      };
    }
    return kinds === 0 ? {} : ofSet(allowedBy(usage, ValueSet.ofKinds(kinds)), isWhole);
  }

  /** Of a value that any of the terms may give. `declared` are the types of the table columns that it comes from. */
  ofTerms(
    given: readonly Term[],
    declared: readonly FeelType[] = [],
    tables: readonly TableLogic[] = [],
    depth = 0,
  ): JsonSchema {
    const { terms } = this;
    const all = new Set(given);
    const items: Term[] = [];
    const entries = new Map<string, Term[]>();
    const from = [...tables];
    let [kinds, records] = [0, 0];
    const values: ValueSet[] = [];
    const addRecord = (keys: readonly string[], parts: readonly Term[]): void => {
      records++;
      for (const [at, key] of keys.entries()) addTo(entries, key, parts[at]);
    };
    for (const term of all) {
      if (term === terms.failed) continue;
      if (term.kind === "choice") for (const arm of term.arms) all.add(arm.term);
      else if (term.kind === "lookup") {
        const { table } = term;
        all.add(term.resultOf([]));
        const givesList = !table.picksOne && !(table.hitPolicy === "COLLECT" && table.source.aggregation);
        if (table.picksOne || givesList) from.push(table);
        if (givesList && term.view === "") kinds |= kindBits.list;
        for (const rule of table.order) {
          if (givesList && term.view === "") items.push(table.results.rules[rule]);
          else all.add(term.resultOf([rule]));
        }
        // A sum or a count is none of the rules' own values.
        if (!table.picksOne && !givesList) values.push(NOT_NULL);
      } else if (term.kind === "operation" && term.operator.keys) addRecord(term.operator.keys, term.args);
      else if (term.kind === "constant" && term.value instanceof Context)
        addRecord(
          term.value.shape.keys,
          term.value.values.map((value) => terms.constant(value)),
        );
      else if (term.kind === "constant") {
        kinds |= kindBit(term.value);
        if (isList(term.value)) for (const item of term.value) items.push(terms.constant(item));
        else values.push(terms.possible(term));
      } else {
        const possible = terms.possible(term);
        if (possible.rest || depth > MAX_DEPTH) return {};
        if (possible.kinds & kindBits.list) items.push(terms.variable("parameter", "", anyType));
        kinds |= possible.kinds;
        values.push(possible.withoutFailure);
      }
    }
    const single = from.flatMap(({ results: { outputs } }) => (outputs.shape ? [] : outputs.types));
    const columnsNamed = (key: string): FeelType[] =>
      from.flatMap(({ results: { outputs } }) => outputs.types[outputs.shape?.indexOf(key) ?? -1] ?? []);
    const scalars = ValueSet.union(values);
    const allowed = [...declared, ...single].find(
      (type) => type.constraints.length > 0 && scalars.isWithin(valuesOfType(type)),
    );
    const plain = kinds & ~(kindBits.list | kindBits.null);
    const properties = [...entries].map(
      ([key, parts]): Property => [
        key,
        orNull(this.ofTerms(parts, columnsNamed(key), [], depth + 1)),
        parts.length === records,
      ],
    );
    const item = items.length > 0 ? orNull(this.ofTerms(items, declared, from, depth + 1)) : {};
    return anyOf([
      ...(plain === 0 ? [] : [allowed ? ofScalarType(allowed) : ofSet(ValueSet.ofKinds(plain))]),
      ...(records > 0 ? [objectOf(properties)] : []),
      ...(kinds & kindBits.list ? [{ type: "array", ...(!isOpen(item) && { items: item }) }] : []),
    ]);
  }

  document(title: string, properties: readonly Property[]): JsonSchema {
    const $defs = Object.fromEntries([...this.definitions.values()].map(({ name, schema }) => [name, schema!]));
    return { $schema: DIALECT, title, ...objectOf(properties), ...(this.definitions.size > 0 && { $defs }) };
  }
}

function described(schema: JsonSchema, { element }: GraphNode): JsonSchema {
  const own = (("question" in element && element.question) || element.description)?.trim();
  return own ? { ...schema, description: [own, schema.description].filter(Boolean).join(" ") } : schema;
}

/** With `withOthers`, the outputs also hold the decisions that were not selected, as optional. */
export function schemasOf(model: CompiledModel, selection: Selection, withOthers = false): ModelSchemas {
  const { resolved, definitions } = model;
  const request = model.program.request(selection);
  const translation = translate(model);
  const { terms } = translation;
  return unmetered(() => {
    const usages = usageOf(nodesOf(request));
    const [inputs, outputs] = [new Writer(terms, true, resolved.root.dialect.readsLoosely), new Writer(terms, false)];
    const given = new Map(inputsOf(request).map((node) => [node.name, node]));
    const taken = [...given].map(([name, node]): Property => {
      const usage = usages.get(node);
      // Where a dialect takes an absent input for null, one test for null shows that it is meant to be left out.
      const isOptional =
        node.element.variable?.optional || (resolved.root.dialect.readsUndeclared && usage?.isTestedForNull);
      const [, schema, isRequired] = inputs.property(name, node.type, usage, isOptional);
      return [name, described(schema, node), isRequired];
    });
    const resultOf = (node: GraphNode): JsonSchema => {
      const type = node.type;
      const isEnforced = !node.unit.dialect.conversionOf && node.kind === "decision" && !type.signature;
      const found = outputs.ofTerms([translation.termOf(node)]);
      const isDeclared =
        isEnforced && (!type.simple || (type.kinds !== ANY_KIND && (isOpen(found) || found.type === "null")));
      return described(orNull(isDeclared ? outputs.ofType(type) : found), node);
    };
    const answers = new Map(
      request.outputs.map(({ name, node }): [string, Property] => [name, [name, resultOf(node), true]]),
    );
    for (const node of withOthers ? resolved.nodes : [])
      if (node.kind === "decision" && !answers.has(node.name))
        answers.set(node.name, [node.name, resultOf(node), false]);
    return {
      inputs: inputs.document(`The inputs of ${definitions.name}`, taken),
      outputs: outputs.document(`The outputs of ${definitions.name}`, [...answers.values()]),
    };
  });
}
