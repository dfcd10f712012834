// Turns a model's item definitions into FEEL types, with their allowed values and type constraints.
import {
  type Diagnostic,
  diagnostic,
  didYouMean,
  isWorthSeeking,
  type Location,
  RulingError,
} from "../diagnostics/index.ts";
import { baseVocabulary } from "../feel/builtins/vocabulary.ts";
import type { Node } from "../feel/syntax/tree.ts";
import type { Vocabulary } from "../feel/syntax/vocabulary.ts";
import { quote } from "../feel/values/print.ts";
import { Ranking } from "../feel/values/ranking.ts";
import {
  anyType,
  builtinTypes,
  type Constraint,
  constrained,
  defineType,
  type FeelType,
  listType,
} from "../feel/values/type.ts";
import { ANY_KIND, isList, kindBits, type Value } from "../feel/values/value.ts";
import type { ItemDefinition, UnaryTests } from "../model/index.ts";
import { constantTests } from "./constants.ts";
import { resolveTests } from "./expressions.ts";
import { parseTestsIn } from "./parse.ts";
import { type Environment, type Evaluator, Scope } from "./scope.ts";
import { partsOfKind, type SourceMap, type Unit, valuesOfTests } from "./tree.ts";

/** The types that tools borrow from XML Schema and Java. */
const borrowed: ReadonlyMap<string, FeelType> = new Map([
  ...["integer", "int", "long"].map((name) => [name, { ...builtinTypes.get("number")!, isWhole: true }] as const),
  ...["double", "float", "decimal"].map((name) => [name, builtinTypes.get("number")!] as const),
]);

const MAX_RENAMINGS = 300;

export class ItemTypes {
  readonly sourceMap: SourceMap | undefined;
  private readonly items = new Map<Unit, Map<string, ItemDefinition>>();
  private readonly built = new Map<ItemDefinition, FeelType>();
  /** The definitions that wait for the type that they rename or constrain. */
  private readonly renaming = new Set<ItemDefinition>();
  /** Structures and collections are made first and filled in later, so that a type can hold itself. */
  private readonly unfilled: (() => void)[] = [];
  private readonly fields: Vocabulary;
  private readonly evaluator: Evaluator;
  private readonly diagnostics: Diagnostic[];

  constructor(
    units: readonly Unit[],
    fields: Vocabulary,
    evaluator: Evaluator,
    diagnostics: Diagnostic[],
    sourceMap?: SourceMap,
  ) {
    this.sourceMap = sourceMap;
    this.evaluator = evaluator;
    this.fields = fields;
    this.diagnostics = diagnostics;
    for (const unit of units)
      this.items.set(unit, new Map(unit.definitions.itemDefinitions.map((item) => [item.name, item])));
    for (const unit of units) for (const item of unit.definitions.itemDefinitions) this.ofItem(unit, item);
    for (const fill of this.unfilled) fill();
  }

  /** The types that a unit's expressions can name. */
  visibleIn(unit: Unit): Environment["types"] {
    return {
      get: (name) => this.find(unit, name),
      keys: () => [...builtinTypes.keys(), ...this.items.get(unit)!.keys()],
    };
  }

  private find(unit: Unit, name: string): FeelType | undefined {
    const own = this.items.get(unit)!.get(name);
    // Signavio names item definitions after the built-in types that they stand for.
    if (own && !(builtinTypes.has(name) && this.renaming.has(own))) return this.ofItem(unit, own);
    for (const { declared, unit: other } of unit.imports) {
      const prefix = declared.name && `${declared.name}.`;
      const item = other && name.startsWith(prefix) && this.items.get(other)!.get(name.slice(prefix.length));
      if (item) return this.ofItem(other, item);
    }
    return borrowed.get(name) ?? builtinTypes.get(name);
  }

  /** The type that a `typeRef` names. One that is absent or unknown checks nothing. */
  resolve(unit: Unit, typeRef: string | undefined, location: Location, diagnostics = this.diagnostics): FeelType {
    const name = typeRef?.trim();
    // KIE's editor writes this for a type that was never chosen.
    if (!name || name === "<Undefined>") return anyType;
    const type = this.find(unit, name);
    if (type) return type;
    const hint = isWorthSeeking(diagnostics) ? didYouMean(name, this.visibleIn(unit).keys()) : undefined;
    diagnostics.push(
      diagnostic(
        "warning",
        "unknown-type",
        `there is no type ${quote(name)}, so nothing is checked`,
        { ...location },
        hint,
      ),
    );
    return anyType;
  }

  named(typeRef: string | undefined, { environment, location }: Scope): FeelType {
    return this.resolve(environment.unit, typeRef, location, environment.diagnostics);
  }

  constraint(tests: UnaryTests | undefined, { environment, location }: Scope): Constraint | undefined {
    return this.constraintAt(environment.unit, tests, location, environment.diagnostics);
  }

  private ofItem(unit: Unit, item: ItemDefinition): FeelType {
    const location = { ...unit.location, itemDefinition: item.name };
    if (this.renaming.has(item)) {
      this.diagnostics.push(
        diagnostic("error", "cycle", `the type ${quote(item.name)} is defined as itself`, location),
      );
      return anyType;
    }
    if (!this.built.has(item)) {
      if (this.renaming.size >= MAX_RENAMINGS) {
        const message = `the type is defined through more than the limit of ${MAX_RENAMINGS} other types`;
        throw new RulingError("limit-exceeded", message, location);
      }
      this.renaming.add(item);
      this.built.set(item, this.build(unit, item, location, true));
      this.renaming.delete(item);
      this.sourceMap?.types.set(item, this.built.get(item)!);
    }
    return this.built.get(item)!;
  }

  private build(unit: Unit, item: ItemDefinition, location: Location, named: boolean): FeelType {
    const limit = (type: FeelType, tests?: UnaryTests): FeelType =>
      constrained(type, this.constraintAt(unit, tests, location));
    if (!item.isCollection) {
      const base = this.buildOne(unit, item, location);
      // Messages are clearer with "number" than with the name of a type that only renames it.
      const type =
        named && base.kinds >= kindBits.list && base.kinds !== ANY_KIND ? { ...base, name: item.name } : base;
      return limit(limit(type, item.allowedValues), item.typeConstraint);
    }
    const member = defineType("", ANY_KIND, { fields: [] });
    const allowed = this.constraintAt(unit, item.allowedValues, location);
    this.unfilled.push(() => Object.assign(member, constrained(this.buildOne(unit, item, location), allowed)));
    return limit(
      { ...listType(member), name: named ? item.name : `list<${item.typeRef ?? "context"}>` },
      item.typeConstraint,
    );
  }

  private buildOne(unit: Unit, { typeRef, components, functionItem }: ItemDefinition, location: Location): FeelType {
    if (components?.length) {
      const fields: { name: string; type: FeelType; optional?: boolean }[] = [];
      this.unfilled.push(() => {
        for (const each of components) {
          const type = this.build(unit, each, { ...location, entry: each.name }, false);
          this.sourceMap?.types.set(each, type);
          fields.push({ name: each.name, type, ...(each.optional && { optional: true }) });
        }
      });
      return defineType("context", kindBits.context, { fields });
    }
    if (!functionItem) return this.resolve(unit, typeRef, location);
    const signature = { parameters: [] as FeelType[], result: anyType };
    this.unfilled.push(() => {
      signature.parameters = functionItem.parameters.map((parameter) =>
        this.resolve(unit, parameter.typeRef, location),
      );
      signature.result = this.resolve(unit, functionItem.outputTypeRef, location);
    });
    return defineType("function", kindBits.function, { signature });
  }

  /** Allowed values that name nothing but built-ins. Tests that cannot be resolved allow nothing. */
  private constraintAt(
    unit: Unit,
    tests: UnaryTests | undefined,
    location: Location,
    diagnostics = this.diagnostics,
  ): Constraint | undefined {
    const text = tests?.text.trim();
    if (!text) return undefined;
    const known = { variables: baseVocabulary(unit.library), fields: this.fields };
    const scope = new Scope({ unit, known, types: this.visibleIn(unit), diagnostics }, { ...location, text });
    const parsed = parseTestsIn(unit, text, tests?.expressionLanguage ?? "feel", known);
    const node = resolveTests({ ...parsed, tests: parsed.tests.flatMap(listedIn) }, scope, { name: "?" });
    this.sourceMap?.tests.set(tests!, node);
    const values = constantTests(node, this.evaluator);
    const allows = values && !node.negated ? anyOf(values) : this.evaluator.predicate(node);
    const effects = valuesOfTests(node)
      .flatMap((test) => partsOfKind(test, "builtin call"))
      .flatMap(({ signatures }) => signatures[0].effect ?? []);
    // Plain values cannot describe a list, so on a type that is one they mean its items.
    return {
      text,
      negated: node.negated,
      readsClock: effects.length > 0,
      isImpure: effects.includes("impure"),
      values,
      allows: values
        ? (value) => (isList(value) ? value.every((item) => item === null || allows(item)) : allows(value))
        : allows,
    };
  }
}

/** The values may be written as a FEEL list, `["high", "low"]`, and then rank as they do without its brackets. */
const listedIn = (test: Node): Node[] =>
  test.kind === "list" && test.items.length > 0 && test.items.every((item) => item.kind !== "list")
    ? test.items
    : [test];

function anyOf(tests: readonly Value[]): (value: Value) => boolean {
  if (tests.length === 0) return () => true;
  const ranking = new Ranking(tests);
  return (value) => ranking.placeOf(value) < tests.length;
}
