// Writes the code of a resolved expression, one node at a time.

import { evaluator } from "../engine/index.ts";
import { spend } from "../feel/limits.ts";
import { Shape } from "../feel/values/context.ts";
import { constantValue, type Expr, type ExprOf, type GraphNode, isGiven, isNull, partsOf } from "../resolve/index.ts";
import { writeBuiltinCall, writeCall } from "./calls.ts";
import { Choice } from "./choice.ts";
import { delegate, type Generator, mayBeAbsent, write } from "./generator.ts";
import { ANYTHING, NOTHING } from "./known.ts";
import { collected, streamOf } from "./loops.ts";
import { asCondition, closureOperand, constantOperand, named, type Operand } from "./operand.ts";
import { comparison, junction, writeArithmetic, writeBetween, writeNegation, writeTests } from "./operators.ts";
import { hostList, shortened } from "./outputs.ts";
import { applied } from "./runtime.ts";
import { literal, Unsupported, WRITING_STEPS } from "./source.ts";
import { checked, listOf, loosePathOf, recordOf, writeContext, writeItemField } from "./structures.ts";
import { writeTable } from "./tables.ts";

/** What the closures spend at most on one node, beside what the engine's functions spend themselves. */
const NODE_STEPS = 100;
/** The kinds of node that are worth computing now if they read nothing. */
const foldable: ReadonlySet<Expr["kind"]> = new Set([
  "list",
  "record",
  "range",
  "bound",
  "negation",
  "arithmetic",
  "builtin call",
  "path",
]);

/** The parts that every evaluation of an expression evaluates. */
function certainParts(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case "if":
      return [expr.cases[0].condition];
    case "and":
    case "or":
      return expr.operands.slice(0, 1);
    case "in":
      return [expr.value];
    case "table":
      return expr.inputs.map(({ value }) => value);
    case "function":
    case "given":
    case "item field":
    case "fault":
      return [];
    case "filter":
      return [expr.base];
    case "for":
    case "some":
    case "every":
      return [expr.iterators[0].domain];
    default:
      return partsOf(expr);
  }
}

/** What an expression is sure to read comes first, so that no branch repeats it. */
export function writeWhole(generator: Generator): Operand {
  const certain = [generator.logic];
  for (const expr of certain) certain.push(...certainParts(expr));
  for (const expr of certain) if (expr.kind === "node" || expr.kind === "binding") write(generator, expr);
  return write(generator, generator.logic);
}

/** `isReadByPaths` says of an input whether nothing uses it as a whole. */
export function expressionWriter(isReadByPaths: (input: GraphNode) => boolean): Generator["write"] {
  /** A decision is written where it is first needed. */
  function writeNode(outer: Generator, node: GraphNode, site: Expr): Operand {
    const { source, inputs } = outer;
    if (node.kind === "input")
      return inputs.input(
        node,
        node.element.variable?.optional || mayBeAbsent(outer, site) ? "unless misspelt" : "never",
        isReadByPaths(node),
      );
    if (node.kind === "service" || isGiven(node) || node.errors.length > 0) throw new Unsupported();
    const logic = node.logic!;
    return source.once(node, () => writeWhole({ ...outer, holder: node, logic, locals: new Map(), calls: [] }));
  }

  /** Only the binding that hides all others is written. Where it gives way to them, the closures take over. */
  function writeBinding(generator: Generator, expr: ExprOf<"binding">): Operand {
    const { source } = generator;
    const { node, binding } = expr.bound.at(-1)!;
    if (binding.isLastResort && expr.bound.length > 1) throw new Unsupported();
    if (binding.isLastResort || binding.conflict) source.bailIf(`${literal(expr.input.name)} in inputs`);
    const result = writeNode(generator, node, expr);
    const { pick } = binding;
    if (!pick) return result;
    const code = source.call(applied, source.ref(pick), result.code(), "null");
    return source.once(code, () => named(source.defined(code), ANYTHING));
  }

  function writeIf(generator: Generator, { cases, otherwise }: ExprOf<"if">): Operand {
    const { source } = generator;
    const [choice, label] = [new Choice(source), source.name()];
    source.block(`${label}:`, () => {
      for (const { condition, then } of cases) {
        source.block(`if (${asCondition(source, write(generator, condition))} === true)`, () => {
          choice.set(write(generator, then));
          source.line(`break ${label};`);
        });
      }
      choice.set(write(generator, otherwise));
    });
    return choice.result();
  }

  function writeExpression(expr: Expr, generator: Generator): Operand {
    const { source, inputs } = generator;
    const of = (part: Expr): Operand => write(generator, part);
    spend(WRITING_STEPS);
    source.steps += NODE_STEPS;
    const constant = foldable.has(expr.kind) ? constantValue(expr, evaluator) : undefined;
    if (constant !== undefined) return constantOperand(source, constant);
    switch (expr.kind) {
      case "literal":
        return constantOperand(source, expr.value);
      case "local":
        return generator.locals.get(expr.local)!;
      case "node":
        return writeNode(generator, expr.node, expr);
      case "given": {
        if (isNull(expr.otherwise) && inputs.whole && inputs.whole !== expr.node) {
          return loosePathOf(generator, inputs.input(inputs.whole, "never", false), expr.node.name);
        }
        if (isNull(expr.otherwise)) return inputs.input(expr.node, "quietly", isReadByPaths(expr.node));
        const [raw, choice] = [inputs.raw(expr.node), new Choice(source)];
        source.block(`if (${raw} !== undefined)`, () => choice.set(inputs.input(expr.node, "never", false)));
        source.block("else", () =>
          expr.otherwise.kind === "builtin" ? source.line("return;") : choice.set(of(expr.otherwise)),
        );
        return choice.result();
      }
      case "binding":
        return writeBinding(generator, expr);
      case "item field":
        return writeItemField(generator, expr);
      case "list": {
        const items = expr.items.map(of);
        return listOf(source, generator.carried.has(expr) ? items.map((item) => shortened(source, item)) : items);
      }
      case "record":
        return recordOf(source, new Shape(expr.keys), expr.items.map(of));
      case "context":
        return writeContext(generator, expr);
      case "negation":
        return writeNegation(generator, expr);
      case "arithmetic":
        return writeArithmetic(generator, expr);
      case "comparison":
        return comparison(source, expr.operator, of(expr.left), of(expr.right));
      case "and":
      case "or":
        return junction(
          source,
          expr.kind === "or",
          expr.operands.map((operand) => () => of(operand)),
        );
      case "between":
        return writeBetween(generator, expr);
      case "in":
        return writeTests(generator, of(expr.value), expr.tests, false);
      case "if":
        return writeIf(generator, expr);
      case "for":
      case "some":
      case "every":
      case "path":
      case "filter": {
        const list = streamOf(generator, expr);
        return "each" in list && generator.outgoing.has(expr) ? hostList(source, list) : collected(generator, list);
      }
      case "builtin call":
        return writeBuiltinCall(generator, expr);
      case "call":
        return writeCall(generator, expr);
      case "function":
        return closureOperand({ expr, locals: new Map(generator.locals), holder: generator.holder });
      case "typed":
        return checked(source, of(expr.value), expr.check);
      case "table":
        return writeTable(generator, expr);
      case "fault":
        source.line("return;");
        return named("null", NOTHING);
      case "range":
      case "bound":
      case "instance of":
        return delegate(generator, expr);
      case "builtin":
      case "agent":
        throw new Unsupported();
    }
  }
  return writeExpression;
}
