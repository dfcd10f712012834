// The state of one evaluation, which every compiled closure receives.

import type { Diagnostic } from "../../diagnostics/index.ts";
import type { Inputs } from "../../feel/host/inputs.ts";
import type { Value } from "../../feel/values/value.ts";
import type { GraphNode } from "../../resolve/index.ts";
import { diagnosticsOf, type Failure, withoutFeelErrors } from "./failure.ts";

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

/** How code that waits goes on once it has an answer. */
export interface Suspension {
  /** For a decision: the slot among the globals that takes its value. */
  slot?: number;
  /** For a loop: the code that goes on from the turn that waited. */
  rest?: Code;
  /** Set where its `Pending` may be kept in a local, to be read for the value later. */
  isCell?: boolean;
  /** Whether a cell's errors count for whatever reads it. Those of a context's entry count for the context. */
  failsReaders?: boolean;
}

/** Keeps track of the code that waits, from one round of questions to the next. */
export interface WaitingParts {
  /** False once this round has made many parts, as a wide loop or recursion does. */
  readonly hasRoom: boolean;
  /** The value of `code`; or, where it waits, a part that goes on by itself as the answers come. */
  start(run: Run, code: Code, how: Suspension): Value | Pending;
  /** A part that is done when all of the given ones are, so that their reader runs again once, and not for each. */
  join(all: Pending): Pending;
  /** The value of a cell that is done. Anything else is noted as met by the running part, which is given what to wait with. */
  read(run: Run, pending: Pending): Value | Pending;
}

/** The most diagnostics that one decision gives in an evaluation. */
const MAX_PER_DECISION = 100;

/** What an evaluation shares with the decision services that it calls. Most evaluations never need one. */
export class Session {
  /** What has been reported already, by its cause, so that a loop reports a fault once. */
  readonly reported = new Map<object, Diagnostic>();
  /** The errors that no output is known to rest on. Those that are left at the end become warnings. */
  readonly tentative = new Set<Diagnostic>();
  /** Whether a dialect has gone on after an error. */
  wentOn = false;
  /** The caller's keys that are the names of no input. */
  unknownKeys: readonly string[] | undefined;
  /** For each input that was not given, the key that seems to be meant for it. */
  readonly misspellings = new Map<object, string | undefined>();
  /** What the innermost loop or list is waiting for. */
  waiting: Pending[] = [];
  /** Set where an agent is asked, after a first pass. Most evaluations are done by then. */
  parts: WaitingParts | undefined;
  private readonly counts = new Map<GraphNode | undefined, number>();

  /** Counts a decision's diagnostic, and says whether to keep it. */
  admits(decision: GraphNode | undefined): boolean {
    const count = this.counts.get(decision) ?? 0;
    this.counts.set(decision, count + 1);
    return count < MAX_PER_DECISION;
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
  /** By slot, the errors of the inputs and decisions that have failed. These have no value among `globals`. */
  declare failed: Map<number, Failure> | undefined;
  /** Rises whenever a loop computes a value that it hopes to keep. */
  declare ticks: number;
  /** How many faults went unreported. A value whose computation met one may not be kept. */
  declare unreported: number;
  /** In the root: names the decision whose faults are not reported just now. */
  declare private muted: { decision: GraphNode | undefined } | undefined;
  declare private shared: Session | undefined;
  /** The evaluation's own run. A function may be called across the edge of a service, so that one keeps all errors. */
  declare private root: Run;
  declare private errors: Failure | undefined;

  constructor(inputs: Inputs, globals: number, session?: Session, diagnostics: Diagnostic[] = []) {
    this.inputs = inputs;
    this.globals = new Array(globals);
    this.diagnostics = diagnostics;
    this.locals = NO_LOCALS;
    this.decision = undefined;
    this.root = this;
    this.errors = undefined;
    this.failed = undefined;
    this.ticks = 0;
    this.unreported = 0;
    this.muted = undefined;
    this.shared = session;
  }

  /** A run for one call of a decision service, with slots of its own. */
  inner(globals: number): Run {
    const run = new Run(this.inputs, globals, this.session, this.diagnostics);
    run.root = this.root;
    run.decision = this.decision;
    return run;
  }

  get isInner(): boolean {
    return this.root !== this;
  }

  /** The errors that the decision which is being computed has met so far. */
  get failure(): Failure | undefined {
    return this.root.errors;
  }

  set failure(failure: Failure | undefined) {
    this.root.errors = failure;
  }

  get session(): Session {
    this.shared ??= new Session();
    return this.shared;
  }

  /**
   * Runs code in which FEEL's own errors are expected: one makes it null, with no word. Inputs and decisions that fail
   * within it still count.
   */
  quietly(code: Code): Value {
    const { failure } = this;
    const value = this.muting({ decision: this.decision }, code);
    if (this.failure === failure) return value;
    this.failure = withoutFeelErrors(this.failure, failure);
    return null;
  }

  /** Runs code whose errors are all reported, even within `quietly`. */
  aloud(code: Code): Value {
    return this.muting(undefined, code);
  }

  private muting(muted: Run["muted"], code: Code): Value {
    const { root } = this;
    const outer = root.muted;
    root.muted = muted;
    try {
      return code(this);
    } finally {
      root.muted = outer;
    }
  }

  private get isMuted(): boolean {
    const { muted } = this.root;
    const isMuted = muted !== undefined && muted.decision === this.decision;
    if (isMuted) this.unreported++;
    return isMuted;
  }

  /** Adds a diagnostic, unless one was added for the same `cause`. A knowledge model reports to each of its callers. */
  report(cause: object, describe: () => Diagnostic): Diagnostic {
    const { session, decision } = this;
    let diagnostic = session.reported.get(cause);
    const isOfAnotherCaller =
      diagnostic?.location.knowledgeModel !== undefined && diagnostic.location.decision !== decision?.name;
    if (!diagnostic || isOfAnotherCaller) {
      const described = describe();
      diagnostic = { ...described, location: { ...(decision && { decision: decision.name }), ...described.location } };
      session.reported.set(cause, diagnostic);
      if (diagnostic.severity === "error") session.tentative.add(diagnostic);
      if (session.admits(decision)) this.diagnostics.push(diagnostic);
    }
    return diagnostic;
  }

  warn(cause: object, describe: () => Diagnostic): null {
    if (!this.isMuted) this.report(cause, describe);
    return null;
  }

  /** Notes an error in the decision that is being computed. With no `describe`, an earlier error explains it. */
  fail(cause: object, describe: (() => Diagnostic) | undefined, isFeelError = false): null {
    const diagnostic = !describe || (isFeelError && this.isMuted) ? undefined : this.report(cause, describe);
    this.failure = { previous: this.failure, diagnostic, isFeelError };
    return null;
  }

  /** Runs what computes a slot with a list of errors of its own. If it meets any, the slot fails, and so does its reader. */
  guarded(slot: number, code: Code): Value {
    const outer = this.failure;
    this.failure = undefined;
    const value = code(this);
    const failure = this.failure as Failure | undefined;
    this.failure = outer;
    if (failure === undefined) return value;
    this.failed ??= new Map();
    this.failed.set(slot, failure);
    this.hasFailed(slot);
    return null;
  }

  /** Whether the slot has failed. If so, the decision that reads it fails too. */
  hasFailed(slot: number): boolean {
    const cause = this.failed?.get(slot);
    if (cause) this.failure = { previous: this.failure, cause };
    return cause !== undefined;
  }

  /** Takes the errors met so far as final, and gives their diagnostics. At least one of them is listed. */
  confirmErrors(): Diagnostic[] {
    const errors = diagnosticsOf(this.failure!);
    this.failure = undefined;
    for (const error of errors) this.session.tentative.delete(error);
    const listed = new Set(errors);
    if (!this.diagnostics.some((each) => listed.has(each))) this.diagnostics.push(...errors.slice(-1));
    return errors;
  }

  /** Ends the evaluation. An error that no output rests on, as in `error or true`, is only a warning. */
  conclude(): void {
    if (this.shared) for (const diagnostic of this.shared.tentative) diagnostic.severity = "warning";
  }
}

/** For a dialect that goes on after an error: the errors stand, and the value does too. */
export function goingOn(code: Code): Code {
  return (run) => {
    const outer = run.failure;
    run.failure = undefined;
    const value = code(run);
    if (run.failure !== undefined) {
      run.confirmErrors();
      run.session.wentOn = true;
    }
    run.failure = outer;
    return value;
  };
}
