// Compares what two models answer, on every input.
import { RulingError } from "../../diagnostics/index.ts";
import type { CompiledModel } from "../../engine/index.ts";
import { anyType } from "../../feel/values/type.ts";
import { closureOf, type GraphNode } from "../../resolve/index.ts";
import { type BudgetOptions, budgeted, requireRoom, withShare } from "../budget.ts";
import { signatureOf } from "../terms/signatures.ts";
import type { Translation } from "../terms/translation.ts";
import type { DiffResult } from "./changes.ts";
import { Comparison, type Pair } from "./comparison.ts";
import { likelyRenames, translateBoth } from "./shared-inputs.ts";

export interface DiffOptions extends BudgetOptions {
  /** The decisions to compare. By default: the final decisions and the outputs of decision services, of either model. */
  decision?: string | readonly string[];
  /** The most regions to list for one decision; 100 by default. */
  maxChanges?: number;
}

const MAX_UPSTREAM = 10;
const SEARCH_STEPS = 200_000_000;

function nodeNamed(model: CompiledModel, decision: string): GraphNode | undefined {
  try {
    return model.program.request({ decision }).outputs[0].node;
  } catch (error) {
    if (error instanceof RulingError) return undefined;
    throw error;
  }
}

/** By the name under which callers get each, the decisions to compare. */
function pairsOf(models: readonly CompiledModel[], { decision }: DiffOptions): Map<string, Pair> {
  const shown = models.flatMap((model) => {
    const { nodes, root } = model.resolved;
    const services = nodes.flatMap((node) => (node.unit === root ? node.outputs : []));
    return [...model.program.request({}).outputs, ...services].map(({ name }) => name);
  });
  const pairs = new Map<string, Pair>();
  for (const name of decision === undefined ? shown : [decision].flat()) {
    const nodes = models.map((model) => nodeNamed(model, name));
    if (nodes.some(Boolean)) pairs.set(name, nodes);
    else if (decision !== undefined) models[1].program.request({ decision: name });
  }
  return pairs;
}

/** The old model's services, where a call may show what their output decisions do not. */
function servicePairs(models: readonly CompiledModel[]): [string, Pair][] {
  const [old, next] = models.map(({ resolved: graph }) => {
    const own = graph.nodes.filter((node) => node.kind === "service").filter(({ unit }) => unit === graph.root);
    return new Map(
      own.map((node) => {
        const { parameters, outputs } = node;
        const isPlain = parameters.every(({ kind }) => kind === "input") && node.type === anyType;
        return [
          node.name,
          {
            node,
            plain:
              isPlain &&
              JSON.stringify([
                outputs.map(({ name }) => name),
                parameters.map((each) => [each.name, signatureOf(each.type)]),
              ]),
          },
        ];
      }),
    );
  });
  return [...old].flatMap(([name, { node, plain }]): [string, Pair][] =>
    plain && plain === next.get(name)?.plain ? [] : [[name, [node, next.get(name)?.node]]],
  );
}

/** The decisions that the compared ones require and that are not the same in both models, from the bottom up. */
function pairsBelow([old, next]: readonly Translation[], compared: ReadonlyMap<string, Pair>): [string, Pair][] {
  const tops = [...compared.values()].flatMap((nodes) => nodes[1] ?? []);
  const olds = new Map(
    old.model.resolved.nodes.filter(({ kind }) => kind === "decision").map((node) => [node.name, node]),
  );
  const differs = (node: GraphNode): boolean =>
    olds.has(node.name) && old.termOf(olds.get(node.name)!) !== next.termOf(node);
  return [...closureOf(tops)]
    .filter((node) => node.kind === "decision" && !tops.includes(node) && differs(node))
    .sort((a, b) => a.height - b.height)
    .slice(0, 2 * MAX_UPSTREAM)
    .map((node) => [node.name, [olds.get(node.name), node]]);
}

/** A knowledge model that nothing here calls is there for the models that import this one. */
function uncalledChanges(sides: readonly Translation[]): DiffResult["unproved"] {
  const [old, next] = sides.map((side) => {
    const { nodes, root } = side.model.resolved;
    const called = closureOf(nodes.filter(({ kind }) => kind === "decision"));
    const own = nodes.filter((node) => node.kind === "knowledgeModel" && node.unit === root);
    return new Map(own.map((node) => [node.name, { term: side.termOf(node), isCalled: called.has(node) }]));
  });
  return [...old].flatMap(([decision, { term, isCalled }]) => {
    if (isCalled || next.get(decision)?.term === term) return [];
    const message = `this knowledge model is ${next.has(decision) ? "changed" : "removed"}, but no decision here calls it; compare a model that does`;
    return { decision, reason: "beyond-proof" as const, message };
  });
}

export function diff(old: CompiledModel, next: CompiledModel, options: DiffOptions): DiffResult {
  const models = [old, next];
  requireRoom(models, options);
  const pairs = pairsOf(models, options);
  const { sides, disputed } = translateBoth(models);
  // Two names for one input would count as two inputs, with a change for each way in which their values can differ.
  const oldNames = likelyRenames(models);
  const aliased = oldNames.size > 0 ? translateBoth(models, oldNames) : undefined;
  const isOnlyRenamed = (decision: string, nodes: Pair): boolean =>
    !!aliased && new Comparison(decision, nodes, aliased.sides).isIdentical(aliased.disputed);
  const result: DiffResult = {
    equivalent: null,
    changes: [],
    upstream: [],
    unproved: [],
    decisions: [...pairs.keys()],
  };
  let searches = 0;
  // However many decisions are beyond proof, their searches together take less than twice the first.
  const searchSteps = (): number => SEARCH_STEPS / (++searches) ** 2;
  budgeted(options, () => {
    const all = [...pairs, ...(options.decision === undefined ? servicePairs(models) : [])];
    for (const [at, [decision, nodes]] of all.entries()) {
      // A service only says again what its decisions have said.
      if (at >= pairs.size && result.changes.length > 0) break;
      const comparison = new Comparison(decision, nodes, sides);
      if (comparison.isIdentical(disputed)) continue;
      const left = all.length - at;
      const open = withShare(left === 1 ? 1 : Math.min(0.5, 4 / left), () => {
        if (isOnlyRenamed(decision, nodes) && comparison.showRenames(oldNames)) return null;
        return comparison.run(disputed, options.maxChanges ?? 100, searchSteps) ?? null;
      });
      result.changes.push(...comparison.changes);
      if (open !== null)
        result.unproved.push({
          decision,
          ...(at >= pairs.size && { service: true }),
          reason: "budget",
          message: "the proof ran out of budget",
          ...open,
        });
    }
    for (const [decision, nodes] of pairsBelow(sides, pairs)) {
      if (isOnlyRenamed(decision, nodes)) continue;
      const comparison = new Comparison(decision, nodes, sides);
      withShare(0.05, () => comparison.prove(MAX_UPSTREAM));
      result.upstream.push(...comparison.changes);
    }
  });
  if (options.decision === undefined) result.unproved.push(...uncalledChanges(sides));
  result.equivalent = result.changes.length > 0 ? false : result.unproved.length === 0 ? true : null;
  return result;
}
