// Answers a request that has run often by generated code, and leaves to the closures each call that the code declines.
import type { Dialect } from "../dialects/index.ts";
import { type Effects, evaluating } from "../feel/effects.ts";
import type { Inputs } from "../feel/host/inputs.ts";
import type { Exactness } from "../feel/host/write.ts";
import { defaultLimits, type Limits, metered } from "../feel/limits.ts";
import type { Expr, GraphNode } from "../resolve/index.ts";

/** What to generate: an object of named outputs, or the value of one expression with no name. */
export interface Target {
  readonly outputs: readonly { name: string | undefined; value: Expr }[];
  readonly dialect: Dialect;
  /** All that the caller may give, among other nodes. */
  readonly nodes: readonly GraphNode[];
  spellingsOf(input: GraphNode): string[][];
}

export interface Generated {
  /** Gives undefined for a call that would bring a diagnostic, or that is in any way unusual, or that needs more `steps`. */
  run(inputs: Inputs, exact: Exactness, steps: number): unknown;
  /** The most steps that the closures would spend, beside those that the code pays as it runs. */
  readonly steps: number;
  /** The most levels of depth that the closures would count, and the code does not. */
  readonly depth: number;
  /** Whether the code calls functions of the engine that pay the meter, or read the clock. */
  readonly isMetered: boolean;
}

export interface CodeGenerator {
  generate(target: Target): Generated | undefined;
  /** The calls that the closures answer first. */
  readonly after: number;
}

/** The code counts neither the depth of its inputs nor the characters of its constants, so it needs this much room for them. */
const MIN_DEPTH = 100;
const MIN_STRING_LENGTH = 10_000;
/** A call that passes this many steps is declined, which bounds the time that is lost to one that runs away. */
const MAX_STEPS = 100_000_000;
/** The code pays at least this for each item that it puts in a list. */
const ITEM_STEPS = 50;
/** And it counts at least this for each rule of a table that lists its hits. */
const RULE_STEPS = 8;
/** Each declined call runs twice, so the code is dropped once they are this many more than half of the others. */
const MAX_DEBT = 2000;

export class HotPath {
  declare private countdown: number;
  declare private code: Generated | undefined;
  declare private debt: number;
  /** The limits of the last call, and what they leave for the code. */
  declare private limits: Limits | undefined;
  declare private budget: Limits | undefined;
  declare private readonly generate: () => Generated | undefined;

  constructor(generator: CodeGenerator | undefined, target: () => Target | undefined) {
    this.countdown = generator ? generator.after : -1;
    this.code = undefined;
    this.debt = 0;
    this.limits = undefined;
    this.budget = undefined;
    this.generate = () => {
      const wanted = target();
      return wanted && generator!.generate(wanted);
    };
  }

  /** The result, or undefined where the closures must give it. They take the same `effects`, so a caller's clock is read once. */
  run(inputs: Inputs, exact: Exactness, limits: Limits, effects: Effects | undefined): unknown {
    const code = this.code ?? (this.countdown < 0 ? undefined : this.warm());
    if (code === undefined) return undefined;
    if (limits !== this.limits) this.allow(limits, code);
    const { budget } = this;
    if (budget === undefined) return undefined;
    let result: unknown;
    try {
      result = code.isMetered
        ? evaluating(budget, effects, code.run, inputs, exact, budget.steps)
        : code.run(inputs, exact, budget.steps);
    } catch {
      // A limit, or a getter of the caller's that throws. The closures meet it again, and say where.
    }
    if (result !== undefined) this.debt = this.debt > 0 ? this.debt - 1 : 0;
    else {
      this.debt += 2;
      if (this.debt > 2 * MAX_DEBT) this.code = undefined;
    }
    return result;
  }

  private warm(): Generated | undefined {
    if (this.countdown-- === 0) this.code = metered(defaultLimits, this.generate);
    return this.code;
  }

  /**
   * The budget is so far below the limits that no call which keeps to it would have passed them in the closures.
   * The code may spend it twice: once by itself, and once through the engine's functions.
   */
  private allow(limits: Limits, code: Generated): void {
    const steps = Math.floor(Math.min(limits.steps / 4, MAX_STEPS, ITEM_STEPS * limits.listLength) - code.steps);
    const depth = limits.depth - code.depth;
    const hasRoom =
      steps > 0 &&
      depth > 0 &&
      code.steps <= RULE_STEPS * limits.listLength &&
      limits.depth >= MIN_DEPTH &&
      limits.stringLength >= MIN_STRING_LENGTH;
    this.limits = limits;
    this.budget = hasRoom ? { ...limits, steps, depth } : undefined;
  }
}
