// The state of one evaluation, which every compiled closure receives.
import type { Diagnostic } from "../../diagnostics/index.ts";
import type { Inputs } from "../../feel/host/inputs.ts";
import type { Value } from "../../feel/values/value.ts";
import type { GraphNode } from "../../resolve/index.ts";

/** A compiled expression. */
export type Code = (run: Run) => Value;

/** A rule that cannot be decided without an answer. */
export interface Need {
  decision: string | undefined;
  /** From 1. */
  rule: number;
}

/** Thrown in place of a value that waits for an agent. */
export class Pending {
  /** A question, or the parts of an expression that wait. */
  readonly on: object | Pending[];
  readonly need: Need | undefined;

  constructor(on: object | Pending[], need?: Need) {
    this.on = on;
    this.need = need;
  }

  /** Each question once, in the order met, with the nearest rule that waits for it. */
  questions(): Map<object, Need | undefined> {
    const seen = new Set<Pending>();
    const questions = new Map<object, Need | undefined>();
    for (const stack: [Pending, Need?][] = [[this]]; stack.length > 0; ) {
      const [next, outer] = stack.pop()!;
      if (seen.has(next)) continue;
      seen.add(next);
      const need = next.need ?? outer;
      if (!Array.isArray(next.on)) questions.set(next.on, questions.get(next.on) ?? need);
      else for (const part of next.on.toReversed()) stack.push([part, need]);
    }
    return questions;
  }
}

/** The most diagnostics that one decision gives in an evaluation. */
const MAX_PER_DECISION = 100;

/** What an evaluation shares with the decision services that it calls. Most evaluations never need one. */
export class Session {
  /** What has been reported already, so that a loop reports a fault once. */
  readonly reported = new Set<object>();
  failed = false;
  /** The caller's keys that are the names of no input. */
  unknownKeys: readonly string[] | undefined;
  /** What the innermost loop or list is waiting for. */
  waiting: Pending[] = [];
  /** By decision, how many diagnostics it gave, and whether one was an error. */
  private tallies: Map<GraphNode | undefined, { count: number; failed: boolean }> | undefined;

  /** Counts a decision's diagnostic, and says whether to keep it. A first error is always kept. */
  admits(decision: GraphNode | undefined, isError: boolean): boolean {
    this.failed ||= isError;
    this.tallies ??= new Map();
    const { count, failed } = this.tallies.get(decision) ?? { count: 0, failed: false };
    this.tallies.set(decision, { count: count + 1, failed: failed || isError });
    return count < MAX_PER_DECISION || (isError && !failed);
  }

  /** Runs a loop that may wait for an agent. An evaluation that asks one has `rest` find the later turns' questions. */
  resumable(run: Run, code: Code, _rest: Code): Value {
    return code(run);
  }
}

const NO_LOCALS: (Value | Pending)[] = [];

export class Run {
  declare readonly inputs: Inputs;
  /** The values of inputs and decisions by slot; undefined until they are needed. */
  declare readonly globals: (Value | Pending | undefined)[];
  declare readonly diagnostics: Diagnostic[];
  declare locals: (Value | Pending)[];
  /** The decision that is being computed. */
  declare decision: GraphNode | undefined;
  /** Rises whenever a loop computes a value that it hopes to keep. */
  declare ticks: number;
  /** How many faults went unreported. A value whose computation met one may not be kept. */
  declare unreported: number;
  /** Names the decision whose faults are not reported just now. */
  declare private muted: { decision: GraphNode | undefined } | undefined;
  declare private shared: Session | undefined;

  constructor(inputs: Inputs, globals: number, session?: Session, diagnostics: Diagnostic[] = []) {
    this.inputs = inputs;
    this.globals = new Array(globals);
    this.diagnostics = diagnostics;
    this.locals = NO_LOCALS;
    this.decision = undefined;
    this.ticks = 0;
    this.unreported = 0;
    this.muted = undefined;
    this.shared = session;
  }

  get session(): Session {
    this.shared ??= new Session();
    return this.shared;
  }

  /** Runs code with no word on its own faults. Decisions and inputs that it is the first to need still report theirs. */
  quietly(code: Code): Value {
    const { muted } = this;
    this.muted = { decision: this.decision };
    try {
      return code(this);
    } finally {
      this.muted = muted;
    }
  }

  /** Adds a diagnostic, unless one was added for the same `cause`. */
  report(cause: object, describe: () => Diagnostic): null {
    const { session, decision } = this;
    if (session.reported.has(cause)) return null;
    const diagnostic = describe();
    if (this.muted && this.muted.decision === decision && diagnostic.location.input === undefined) {
      this.unreported++;
      return null;
    }
    session.reported.add(cause);
    const location = decision ? { decision: decision.name, ...diagnostic.location } : { ...diagnostic.location };
    if (session.admits(decision, diagnostic.severity === "error")) this.diagnostics.push({ ...diagnostic, location });
    return null;
  }
}
