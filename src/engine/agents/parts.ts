// Keeps track of the parts of an evaluation that wait, so that an answer runs only those again which it concerns.
// A chain of questions, each made from the answer before, then costs one step for each, and not one pass.
//
// A part is a decision, a loop that asks in turn, or a cell: a context's entry, an argument or a call. Only a decision's
// value is final. When anything else is done, the code around it runs again and finds every answer there.

import { meter } from "../../feel/limits.ts";
import type { Value } from "../../feel/values/value.ts";
import { type Failure, withoutFeelErrors } from "../expressions/failure.ts";
import { attempt } from "../expressions/pending.ts";
import { type Code, type Need, Pending, type Run, type Suspension, type WaitingParts } from "../expressions/run.ts";

/** Questions, unopened boxes and other parts, each with the nearest rule that waits for it. */
export type Waits = Map<object, Need | undefined>;

/** A part keeps more than a kilobyte. Past this many new ones in a round, calls and loops run again with what is around them. */
const MAX_NEW_PARTS = 30_000;

class Part {
  /** What it needs now. */
  waits: Waits = new Map();
  /** All that it found unanswered. What it does not need yet, as `b` in `a or b`, may still decide it. */
  met: ReadonlySet<object> = new Set();
  /** The nearest rule that waited for it when it came to be needed. */
  need: Need | undefined;
  /** How many of the things that it met must be done before it is worth running again. */
  countdown = 1;
  /** A part that nothing reads is dropped, and hears of no more answers. */
  state: "waiting" | "dropped" | "done" = "waiting";
  value: Value = null;
  failure: Failure | undefined;
  /** What code waits with that meets this part. */
  readonly pending = new Pending(this);
  /** For a cell: what stands for its value in a local. `pending` cannot, since `a + 1` waits with that of `a`. */
  handle: Pending | undefined;
  readonly how: Suspension;
  readonly resume: () => Value | Pending;
  /** Takes the value when it is done, and undefined when it is dropped. */
  keep: ((value: Value | undefined) => void) | undefined;

  constructor(how: Suspension, resume: Part["resume"] = () => null) {
    this.how = how;
    this.resume = resume;
  }
}

export class Parts implements WaitingParts {
  /** What the running parts have found unanswered, the innermost last. */
  private readonly met: object[] = [];
  private readonly readers = new Map<object, Set<Part>>();
  /** The request's outputs, which only a pass can run. */
  private readonly root = new Part({});
  /** For all that the outputs need, directly or through other parts: how many needed parts wait for it. */
  private readonly demand = new Map<object, number>([[this.root, 1]]);
  /** The questions and boxes among those. */
  private readonly questions: Waits = new Map();
  private newParts = 0;

  get hasRoom(): boolean {
    return this.newParts < MAX_NEW_PARTS;
  }

  start(run: Run, code: Code, how: Suspension): Value | Pending {
    const from = this.met.length;
    const pending = attempt(code, run);
    if (!(pending instanceof Pending)) {
      this.met.length = from;
      return pending;
    }
    const { rest = code, slot } = how;
    this.newParts++;
    const { decision } = run;
    const { depth } = meter;
    // A loop may lie within another, whose later turns write over its variables.
    const locals = how.rest ? run.locals.slice() : run.locals;
    const part: Part = new Part(how, () => {
      const outer = { decision: run.decision, locals: run.locals, failure: run.failure };
      const outerDepth = meter.depth;
      Object.assign(run, { decision, locals, failure: undefined });
      meter.depth = depth;
      try {
        return attempt(() => run.aloud(rest), run);
      } finally {
        part.failure = run.failure;
        Object.assign(run, outer);
        meter.depth = outerDepth;
      }
    });
    if (slot !== undefined)
      part.keep = (value) => {
        if (!run.failed?.has(slot)) run.globals[slot] = value;
      };
    if (how.isCell) part.handle = new Pending(part);
    this.settle(part, pending, from);
    return part.handle ?? part.pending;
  }

  join(all: Pending): Pending {
    const part = new Part({});
    this.settle(part, all, this.met.length);
    part.countdown = part.met.size;
    return part.pending;
  }

  read(run: Run, pending: Pending): Value | Pending {
    const part = pending.on;
    if (!(part instanceof Part && pending === part.handle)) {
      this.met.push(part);
      return pending;
    }
    if (part.state === "dropped") this.goOn(part);
    if (part.state !== "done") return this.read(run, part.pending);
    const cause = part.how.failsReaders ? part.failure : undefined;
    if (cause) run.failure = { previous: run.failure, cause, isFeelError: !withoutFeelErrors(cause, undefined) };
    return part.value;
  }

  /** Notes what a pass has left the outputs waiting for, and gives what they need. */
  passed(pending: Pending): Waits {
    this.settle(this.root, pending, 0);
    return this.needed();
  }

  /** The questions and boxes that the outputs need now, in the order in which they came to be needed. */
  needed(): Waits {
    return new Map(this.questions);
  }

  /**
   * Runs the parts that met one of `changed`, and then the readers of those that finish, for as long as `mayGoOn` holds.
   * Says whether the outputs are among those readers.
   */
  resume(changed: Iterable<object>, mayGoOn: () => boolean): boolean {
    const due = new Set<Part>();
    const wake = (each: object): void => {
      for (const part of this.readers.get(each) ?? []) if (--part.countdown <= 0) due.add(part);
    };
    for (const each of changed) wake(each);
    this.met.length = 0;
    this.newParts = 0;
    for (const part of due) {
      if (part === this.root) continue;
      if (!mayGoOn()) break;
      due.delete(part);
      if (part.state !== "waiting") continue;
      if (!this.readers.has(part)) this.release(this.drop(part));
      else if (this.goOn(part)) wake(part);
    }
    return due.has(this.root);
  }

  /** Runs the part again, and says whether it is done. */
  private goOn(part: Part): boolean {
    const from = this.met.length;
    const value = part.resume();
    if (value instanceof Pending) {
      part.state = "waiting";
      this.settle(part, value, from);
      return false;
    }
    Object.assign(part, { state: "done", value });
    this.settle(part, undefined, from);
    part.keep?.(value);
    return true;
  }

  /** Notes what the part waits for now. What it met lies in `met` from the index `from` on. */
  private settle(part: Part, pending: Pending | undefined, from: number): void {
    const before = { waits: part.waits, met: part.met };
    const met = this.met.splice(from);
    part.waits = pending?.questions() ?? new Map();
    part.met = new Set(pending && [...met, ...part.waits.keys()]);
    // The new comes first, so that a long chain which is waited for both before and after is not walked at all.
    for (const each of part.met) if (!this.readers.get(each)?.add(part)) this.readers.set(each, new Set([part]));
    if (this.demand.has(part)) {
      this.changeDemand(part.waits, part.need, 1);
      this.changeDemand(before.waits, undefined, -1);
    }
    this.release([...before.met].filter((each) => !part.met.has(each)).map((each) => [part, each]));
  }

  /** Counts one needed part more or less that waits for these. Below a part, it only matters whether any does. */
  private changeDemand(waits: Waits, outer: Need | undefined, change: 1 | -1): void {
    const stack: [object, Need | undefined][] = [];
    const push = (inner: Waits, around: Need | undefined): void => {
      for (const [each, need = around] of [...inner].reverse()) stack.push([each, need]);
    };
    for (push(waits, outer); stack.length > 0; ) {
      const [each, need] = stack.pop()!;
      const before = this.demand.get(each) ?? 0;
      const after = before + change;
      if (after > 0) this.demand.set(each, after);
      else this.demand.delete(each);
      if (!(each instanceof Part)) {
        if (after > 0) this.questions.set(each, this.questions.get(each) ?? need);
        else this.questions.delete(each);
      } else if (before === 0 || after === 0) {
        each.need = need;
        push(each.waits, need);
      }
    }
  }

  /** Takes each reader off what it read, and drops the parts that are left with none. */
  private release(reads: [reader: Part, read: object][]): void {
    for (const [reader, read] of reads) {
      const readers = this.readers.get(read)!;
      readers.delete(reader);
      if (readers.size > 0) continue;
      this.readers.delete(read);
      if (read instanceof Part && read.state === "waiting") for (const each of this.drop(read)) reads.push(each);
    }
  }

  /** Gives the reads that are to be released. */
  private drop(part: Part): [Part, object][] {
    const { met } = part;
    Object.assign(part, { state: "dropped", waits: new Map(), met: new Set() });
    part.keep?.(undefined);
    return Array.from(met, (each) => [part, each]);
  }
}
