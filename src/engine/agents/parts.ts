// Keeps track of the decisions and loops that wait, so that an answer runs only those again which it concerns.
// A chain of questions, each made from the answer before, then costs one step for each, and not one pass.

import type { Value } from "../../feel/values/value.ts";
import { attempt } from "../expressions/pending.ts";
import { type Code, type Need, Pending, type Run } from "../expressions/run.ts";

/** Questions, unopened boxes and other parts, each with the nearest rule that waits for it. */
export type Waits = Map<object, Need | undefined>;

class Part {
  /** What it needs now. */
  waits: Waits = new Map();
  /** All that it found unanswered. What it does not need yet, as `b` in `a or b`, may still decide it. */
  met: object[] = [];
  /** Its place in the spine, if it is there. */
  rank = -1;
  readonly resume: () => Value | Pending;
  readonly keep: (value: Value | undefined) => void;

  constructor(resume: Part["resume"], keep: Part["keep"] = () => {}) {
    this.resume = resume;
    this.keep = keep;
  }
}

export class Parts {
  /** What the running parts have found unanswered, the innermost last. */
  readonly met: object[] = [];
  private readonly readers = new Map<object, Set<Part>>();
  /** The request's outputs, which only a pass can run. */
  private readonly root = new Part(() => null);
  /** From the root down, the parts of which each waits for the next and nothing else. */
  private readonly spine: [Part, Need | undefined][] = [];

  /**
   * The value of `code`; or, where it waits, a part that will go on with `rest`. A decision's value then goes to its slot.
   * A loop's is dropped: what holds the loop runs it once more, and finds every answer there.
   */
  start(run: Run, code: Code, rest: Code, slot?: number): Value | Pending {
    const from = this.met.length;
    const pending = attempt(code, run);
    if (!(pending instanceof Pending)) {
      this.met.length = from;
      return pending;
    }
    const { decision } = run;
    const locals = run.locals.slice();
    const keep = (value: Value | undefined): void => {
      if (slot !== undefined && !run.failed?.has(slot)) run.globals[slot] = value;
    };
    const part = new Part(() => {
      Object.assign(run, { decision, locals });
      try {
        return attempt(rest, run);
      } finally {
        run.decision = undefined;
        run.failure = undefined;
      }
    }, keep);
    this.settle(part, pending, from);
    return new Pending(part);
  }

  /** Notes what a pass has left the outputs waiting for, and gives what they need. */
  passed(pending: Pending): Waits {
    this.settle(this.root, pending, 0);
    return this.needed();
  }

  private settle(part: Part, pending: Pending | undefined, from: number): void {
    for (const each of part.met) this.readers.get(each)!.delete(part);
    if (this.spine[part.rank]?.[0] === part) this.spine.length = part.rank;
    const met = this.met.splice(from);
    part.waits = pending?.questions() ?? new Map();
    part.met = pending ? [...met, ...part.waits.keys()] : [];
    for (const each of part.met) if (!this.readers.get(each)?.add(part)) this.readers.set(each, new Set([part]));
  }

  /** The questions and boxes that the outputs need now, in the order met. */
  needed(): Waits {
    const { spine } = this;
    const descend = (part: Part, need: Need | undefined): void => {
      part.rank = spine.push([part, need]) - 1;
    };
    if (spine.length === 0) descend(this.root, undefined);
    for (let [part, outer] = spine.at(-1)!; part.waits.size === 1; [part, outer] = spine.at(-1)!) {
      const [[next, need = outer]] = part.waits;
      if (!(next instanceof Part)) break;
      descend(next, need);
    }
    const needed: Waits = new Map();
    const seen = new Set<Part>();
    for (const stack: [object, Need | undefined][] = [spine.at(-1)!]; stack.length > 0; ) {
      const [next, outer] = stack.pop()!;
      if (!(next instanceof Part)) needed.set(next, needed.get(next) ?? outer);
      else if (!seen.has(next)) {
        seen.add(next);
        for (const [each, need = outer] of [...next.waits].reverse()) stack.push([each, need]);
      }
    }
    return needed;
  }

  /**
   * Runs the parts that met one of `changed`, and then the readers of those that finish, for as long as `mayGoOn` holds.
   * Says whether the outputs are among those readers.
   */
  resume(changed: Iterable<object>, mayGoOn: () => boolean): boolean {
    const due = new Set<Part>();
    const wake = (each: object): void => {
      for (const part of this.readers.get(each) ?? []) due.add(part);
    };
    for (const each of changed) wake(each);
    for (const part of due) {
      if (part === this.root) continue;
      if (!mayGoOn()) break;
      due.delete(part);
      this.met.length = 0;
      // A part that nothing reads any more is forgotten.
      const value = this.readers.get(part)?.size ? part.resume() : undefined;
      this.settle(part, value instanceof Pending ? value : undefined, 0);
      if (value instanceof Pending) continue;
      part.keep(value);
      wake(part);
    }
    this.met.length = 0;
    return due.has(this.root);
  }
}
