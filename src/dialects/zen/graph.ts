// Turns a graph into decisions that read each other's results directly, and one that builds Zen's result from them.
import { type Diagnostic, diagnostic, listed } from "../../diagnostics/index.ts";
import { Fault } from "../../feel/values/fault.ts";
import { quote } from "../../feel/values/print.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Decision, Definitions, Expression, Reference, Requirements } from "../../model/index.ts";
import { jdmSetting, RESULT } from "../../model/jdm.ts";
import type { Scope } from "./expressions.ts";
import { type Data, dataOf, Flow, merged, NOTHING } from "./flow.ts";
import { GRAPH_FUNCTION, letting, translateNode } from "./nodes.ts";
import { mergeData } from "./nulls.ts";
import { schemaCheck } from "./schema.ts";
import { translateTable } from "./table.ts";
import { type Calls, choice, constant, junction, NOWHERE, NULL_TERM, named, type Term, TRUE } from "./terms.ts";
import { STEP, type Texts } from "./texts.ts";
import { ANY, ARRAY, BOOL, NULL, NUMBER, OBJECT } from "./values.ts";
import {
  areExclusive,
  type Branch,
  type Edge,
  eitherOf,
  type Guard,
  hasCycle,
  looseEnds,
  type Vertex,
  verticesOf,
  visitOrder,
} from "./walk.ts";

/** A value that is computed once: a decision or, in an imported graph, an entry of its function. */
interface Step {
  name: string;
  logic: Expression;
  reads: ReadonlySet<string>;
  /** The key of the graph that it calls. */
  callee?: string;
}

interface Visit {
  guard: Guard;
  output: Data;
  /** Of a switch: its statements by number, and its value. */
  branches?: Map<number, Branch>;
  value?: Term;
}

/** Telling whether branches exclude each other compares each pair. */
const MAX_EXCLUSIVE_BRANCHES = 50;

const requirements = (requiredDecisions: Reference[], requiredKnowledge: Reference[]): Requirements => ({
  requiredInputs: [],
  requiredDecisions,
  requiredKnowledge,
  authorityRequirements: [],
});

class GraphTranslation {
  readonly steps: Step[] = [];
  private readonly calls: Calls;
  private readonly texts: Texts;
  private readonly flow: Flow;
  private readonly diagnostics: Diagnostic[];
  private readonly names: Set<string>;
  private readonly visits = new Map<Vertex, Visit>();
  private readonly outputs = new Map<string, Data>();
  /** What Zen computes whether or not the result reads it, and which may fail. */
  private readonly forced: [string, Term][] = [];
  /** Zen stops at the first output node that it reaches. */
  private readonly stops: Vertex[] = [];

  constructor(vertices: readonly Vertex[], calls: Calls, texts: Texts, diagnostics: Diagnostic[]) {
    this.calls = calls;
    this.texts = texts;
    this.diagnostics = diagnostics;
    this.names = new Set(vertices.map(({ element }) => element.name));
    this.flow = new Flow(calls, (name, value) => this.extraStep(name, value));
  }

  private extraStep(wanted: string, value: Term): Term {
    let name = wanted;
    for (let count = 2; this.names.has(name); count++) name = `${wanted} ${count}`;
    this.names.add(name);
    const [logic, reads] = this.texts.reading(() => this.texts.box(name, value));
    this.steps.push({ name, logic, reads });
    return named(STEP + name, value.kinds);
  }

  private holds(guard: Guard): Term {
    const taken = ({ from, statement, isFirst }: Branch): Term => {
      const operands = [this.visits.get(from)!.value!, constant(statement)];
      return isFirst ? this.calls.call("is ==", operands) : this.calls.call("is in", operands.reverse());
    };
    return guard ? junction("or", guard.map(taken)) : TRUE;
  }

  private guardOf({ source, statement }: Edge): Guard {
    const { guard, branches } = this.visits.get(source)!;
    return !branches ? guard : branches.has(statement) ? [branches.get(statement)!] : [];
  }

  /**
   * A later part overrides an earlier one. The first is taken as it is, unless `dropsNulls`. Where `isSure`, at least
   * one of them is there.
   */
  private join(parts: readonly Visit[], isSure: boolean, dropsNulls: boolean): Data {
    const only = ({ guard }: Visit, then: Data, otherwise: Data): Data =>
      guard ? { kind: "if", condition: this.holds(guard), then, otherwise } : then;
    const alone = (data: Data): Data => (dropsNulls ? merged(NOTHING, data) : data);
    const isChoice =
      parts.length < MAX_EXCLUSIVE_BRANCHES &&
      parts.every((a, index) => parts.slice(0, index).every((b) => areExclusive(a.guard, b.guard)));
    return parts.reduce((rest, part, index) => {
      if (isChoice) return isSure && index === 0 ? alone(part.output) : only(part, alone(part.output), rest);
      const own = only(part, part.output, NOTHING);
      return index === 0 ? alone(own) : mergeData(rest, own, { flow: this.flow, calls: this.calls });
    }, NOTHING);
  }

  /** The step's value is null where the node does not run. */
  private step({ element }: Vertex, guard: Guard, translate: () => Expression): void {
    const { texts } = this;
    const [logic, reads] = texts.reading((): Expression => {
      const value = translate();
      if (!guard) return value;
      const [condition, otherwise] = [
        texts.box("the branch is taken", this.holds(guard)),
        texts.box("null", NULL_TERM),
      ];
      return { kind: "conditional", if: { value: condition }, then: { value }, else: { value: otherwise } };
    });
    const callee = jdmSetting(element, "type") === "decisionNode" ? (jdmSetting(element, "key") ?? "") : undefined;
    this.steps.push({ name: element.name, logic, reads, callee });
  }

  private force(name: string, guard: Guard, value: Term): void {
    const hasStopped = junction(
      "or",
      this.stops.map((stop) => this.holds(this.visits.get(stop)!.guard)),
    );
    this.forced.push([name, choice(hasStopped, NULL_TERM, choice(this.holds(guard), value, NULL_TERM))]);
  }

  private validate({ element, type }: Vertex, guard: Guard, data: Data): void {
    const text = jdmSetting(element, "schema");
    if (!text?.trim()) return;
    const warn = (message: string): void => {
      this.diagnostics.push(
        diagnostic("warning", "unsupported-logic", `the schema of ${quote(element.name)} ${message}`, {}),
      );
    };
    let schema: unknown;
    try {
      schema = JSON.parse(text);
    } catch {
      warn("is not JSON, so nothing is checked");
      return;
    }
    const unchecked = new Set<string>();
    const faults = new Set<Fault>();
    const check = schemaCheck(schema, unchecked, faults);
    for (const { code, message } of faults)
      this.diagnostics.push(diagnostic("warning", code, `in the schema of ${quote(element.name)}, ${message}`, {}));
    if (unchecked.size > 0) warn(`has ${listed([...unchecked].map(quote))}, which Ruling does not check`);
    const [subject, code] =
      type === "inputNode" ? (["input", "input-type"] as const) : (["output", "type-mismatch"] as const);
    const run = (value: Value): Value | Fault => {
      const problem = check(value);
      return problem === undefined || new Fault(code, `by the schema of ${quote(element.name)}, ${subject}${problem}`);
    };
    const name = `${subject} schema ${JSON.stringify(schema)}`;
    this.force(
      `schema of ${element.name}`,
      guard,
      this.calls.custom(name, [this.flow.read(data)], BOOL, () => ({ run })),
    );
  }

  visit(vertex: Vertex, given: Data): void {
    const { calls, texts, flow } = this;
    const { element, type, incoming } = vertex;
    const { name, label = name } = element;
    // Of two edges into a node, the earlier one wins.
    const parts = incoming
      .map((edge) => ({ guard: this.guardOf(edge), output: this.visits.get(edge.source)!.output }))
      .reverse();
    const guard = eitherOf(parts.map((part) => part.guard));
    const root = type === "inputNode" ? given : this.join(parts, true, false);
    const visit: Visit = { guard, output: root };
    const scope: Scope = { calls, flow, root, nodes: this.outputs, isLenient: false };
    const report = (problem: Diagnostic): void => {
      this.diagnostics.push({ ...problem, location: { decision: name, ...problem.location } });
    };
    const { logic } = element as Decision;
    if (type === "inputNode" || type === "outputNode") this.validate(vertex, guard, root);
    else if (type === "switchNode" && logic?.kind === "decisionTable") {
      const isFirst = logic.hitPolicy !== "COLLECT";
      this.step(vertex, guard, () => translateTable(logic, scope, texts, report, false).logic);
      visit.value = named(STEP + name, (isFirst ? NUMBER : ARRAY) | NULL);
      const statements = logic.rules.map(({ then }) => Number(then[0]));
      visit.branches = new Map(
        statements.map((statement) => [statement, { from: vertex, statement, isFirst, outer: guard }]),
      );
    } else
      this.step(vertex, guard, () => {
        const { logic, kinds, mayFail, outputOf } = translateNode(element as Decision, scope, { texts, report });
        const value = named(STEP + name, kinds);
        visit.output = outputOf(value);
        if (mayFail) this.force(name, guard, value);
        return logic;
      });
    this.visits.set(vertex, visit);
    if (type === "outputNode") this.stops.push(vertex);
    const { output } = visit;
    this.outputs.set(
      label,
      guard ? { kind: "if", condition: this.holds(guard), then: output, otherwise: dataOf(NULL_TERM) } : output,
    );
  }

  /** The merged outputs of the nodes that lead nowhere, as far as Zen has come when it stops. */
  result(vertices: readonly Vertex[], isImported: boolean): Expression {
    const { calls, texts, visits } = this;
    for (const { element } of looseEnds([...visits.keys()], (vertex) => visits.get(vertex)!.guard)) {
      const message = `the node ${quote(element.name)} does not lie between the input and the output, and Zen may count it on other branches than Ruling does`;
      const hint = "connect it to both, or delete it";
      this.diagnostics.push(diagnostic("warning", "unsupported-logic", message, { decision: element.name }, hint));
    }
    const order = new Map([...visits.keys()].map((vertex, index) => [vertex, index]));
    const ends = vertices.filter((vertex) => visits.has(vertex) && vertex.outgoing.length === 0);
    const endsUpTo = (stop?: Vertex): Data => {
      const earlier = ends.filter(
        (end) => end === stop || (end.type !== "outputNode" && (!stop || order.get(end)! < order.get(stop)!)),
      );
      return this.join(
        earlier.map((end) => visits.get(end)!),
        !!stop,
        true,
      );
    };
    const data = this.stops.reduceRight((otherwise: Data, stop): Data => {
      const { guard } = visits.get(stop)!;
      return guard ? { kind: "if", condition: this.holds(guard), then: endsUpTo(stop), otherwise } : endsUpTo(stop);
    }, endsUpTo());
    const whole = this.flow.read(data);
    const needsText = !isImported && calls.makesDates;
    const result = texts.box(RESULT, needsText ? { ...calls.call("as JSON", [whole]), kinds: ANY } : whole);
    const forced = this.forced.map(([name, value]) => [`after ${name}`, texts.box(name, value)] as const);
    return forced.length > 0 ? letting(forced, result) : result;
  }
}

/** A graph that another imports becomes a function of its input. */
export function translateGraph(
  definitions: Definitions,
  isImported: boolean,
  calls: Calls,
  texts: Texts,
  diagnostics: Diagnostic[],
): Definitions {
  const vertices = verticesOf(definitions);
  const translation = new GraphTranslation(vertices, calls, texts, diagnostics);
  const isCyclic = hasCycle(vertices);
  const given: Data = isImported ? dataOf(named("$request", OBJECT | NULL)) : { kind: "input" };
  if (!isCyclic) for (const vertex of visitOrder(vertices)) translation.visit(vertex, given);
  const cycle: Term = {
    node: { kind: "invalid", code: "cycle", message: "the graph's edges form a cycle", ...NOWHERE },
    kinds: OBJECT,
  };
  const [logic, reads] = texts.reading(() =>
    isCyclic ? texts.box(RESULT, cycle) : translation.result(vertices, isImported),
  );

  const { steps } = translation;
  const calling = (some: readonly Step[]): Reference[] =>
    definitions.imports.flatMap(({ name, namespace }) =>
      some.some(({ callee }) => callee === name) ? { target: GRAPH_FUNCTION, namespace } : [],
    );
  const empty = { ...definitions, inputData: [], decisions: [], knowledgeModels: [], decisionServices: [] };
  if (isImported) {
    const body = letting(
      steps.map(({ name, logic }) => [STEP + name, logic]),
      logic,
    );
    const whole = { kind: "functionDefinition" as const, parameters: [{ name: "$request" }], body };
    return {
      ...empty,
      knowledgeModels: [
        { id: GRAPH_FUNCTION, name: GRAPH_FUNCTION, logic: whole, ...requirements([], calling(steps)) },
      ],
    };
  }
  // A node that nothing reads must not become a second final decision.
  const read = new Set(steps.flatMap((step) => [...step.reads]));
  for (const { name } of steps) if (!read.has(name)) reads.add(name);
  const result = { name: RESULT, logic, reads };
  const decisions = [...steps, result].map((step): Decision => {
    const { name, logic, reads } = step;
    const required = requirements(
      [...reads].map((target) => ({ target })),
      calling([step]),
    );
    return { id: name, name, variable: step === result ? undefined : { name: STEP + name }, logic, ...required };
  });
  return { ...empty, decisions };
}
