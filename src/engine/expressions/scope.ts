// Where the compiler keeps each local: a slot in the frame of a decision or a function.

import type { Location } from "../../diagnostics/index.ts";
import type { Dialect, Operation } from "../../dialects/index.ts";
import { spendOnList } from "../../feel/limits.ts";
import type { List, Value } from "../../feel/values/value.ts";
import type { Expr, GraphNode, Local, Origin, Reference } from "../../resolve/index.ts";
import type { Compiled } from "./compiled.ts";
import { Guard } from "./guard.ts";
import { awaited, together } from "./pending.ts";
import type { Code, Run } from "./run.ts";
import { Site } from "./site.ts";

/** What lies around an expression: a model, the caller's inputs, or the arguments of an operation. */
export interface Environment {
  /** Whether evaluation may meet an unanswered question. */
  suspends: boolean;
  tracing: boolean;
  dialect: Dialect;
  /** The element whose logic it is. */
  node?: GraphNode;
  /** For an expression on its own: all of it. */
  root?: Expr;
  read(reference: Reference, scope: Scope): Code;
  /** Reads a local that is declared outside what is being compiled. */
  readFree?(local: Local): Code;
}

export interface Slot {
  frame: Frame;
  index: number;
  /** The level of the loop whose turns change it, or 0. */
  level: number;
  /** A list that its loop still adds to, and so is copied by whoever might keep it. */
  isGrowing: boolean;
}

/** A filter, or one iterator of a `for`, `some` or `every`. */
export interface Loop {
  /** 1 for the outermost of its frame. */
  level: number;
  outer: Loop | undefined;
  /** The slots of values that stay the same through its turns. */
  kept: number[];
}

/** Each level takes one bit of an integer mask. Loops deeper than this share the last. */
export const MAX_LEVELS = 29;

/** The slots of one decision or one function. A function copies the outer values that it uses into slots of its own. */
export class Frame {
  size = 0;
  /** The steps that one pass through the code compiled so far costs. Loops and calls pay it as they go. */
  weight = 0;
  /** The levels of the locals that the code being compiled reads, as a mask. */
  levelsRead = 0;
  readonly guards: Guard[] = [];
  readonly captures = new Map<Slot, { from: number; to: number }>();
  private readonly outer: Frame | undefined;

  constructor(outer?: Frame) {
    this.outer = outer;
  }

  allocate(): number {
    return this.size++;
  }

  indexOf(slot: Slot): number {
    if (slot.frame === this) {
      this.levelsRead |= 1 << slot.level;
      return slot.index;
    }
    if (!this.captures.has(slot)) this.captures.set(slot, { from: this.outer!.indexOf(slot), to: this.size++ });
    return this.captures.get(slot)!.to;
  }
}

type Compile = (expr: Expr, scope: Scope) => Compiled;

export class Scope {
  readonly environment: Environment;
  frame = new Frame();
  /** The innermost loop around this scope, within its frame. */
  loop: Loop | undefined;
  /** Whether the code may run more than once in one frame, with other values in its locals: in a loop or a unary test. */
  isRepeated = false;
  /** In a cell that several rules share: the place that its diagnostics name. */
  place: Location | undefined;
  private readonly compileExpr: Compile;
  private readonly slots: Map<Local, Slot>;

  constructor(environment: Environment, compile: Compile, slots = new Map<Local, Slot>()) {
    this.environment = environment;
    this.compileExpr = compile;
    this.slots = slots;
  }

  with(changes: Partial<Pick<Scope, "frame" | "loop" | "isRepeated" | "place">>): Scope {
    const { environment, compileExpr, slots, frame, loop, isRepeated, place } = this;
    return Object.assign(new Scope(environment, compileExpr, slots), { frame, loop, isRepeated, place }, changes);
  }

  functionBody(): Scope {
    return this.with({ frame: new Frame(this.frame), loop: undefined, isRepeated: false });
  }

  loopBody(): Scope & { loop: Loop } {
    const level = Math.min((this.loop?.level ?? 0) + 1, MAX_LEVELS);
    return this.with({ loop: { level, outer: this.loop, kept: [] }, isRepeated: true }) as Scope & { loop: Loop };
  }

  compile(expr: Expr): Compiled {
    return this.compileExpr(expr, this);
  }

  compileAll(exprs: readonly Expr[]): Compiled[] {
    return exprs.map((expr) => this.compile(expr));
  }

  /** Gives the local a slot, and returns its index. */
  declare(local: Local, isGrowing = false): number {
    const { frame } = this;
    const index = frame.allocate();
    this.slots.set(local, { frame, index, level: this.loop?.level ?? 0, isGrowing });
    return index;
  }

  slotOf(local: Local): Slot | undefined {
    return this.slots.get(local);
  }

  /** `isBorrowed` says that the value is only looked at, and not kept. */
  read(local: Local, isBorrowed = false): Code {
    const slot = this.slots.get(local);
    if (!slot) return this.environment.readFree!(local);
    const index = this.frame.indexOf(slot);
    if (slot.isGrowing && !isBorrowed) return (run) => snapshot(run, index);
    return this.environment.suspends ? (run) => awaited(run, run.locals[index]) : (run) => run.locals[index] as Value;
  }

  /** Reads a filter's item, only to look for a field of this name. */
  readForField(item: Local, name: string): Code {
    const slot = this.slots.get(item);
    if (slot?.frame !== this.frame) return this.read(item);
    const guard = new Guard(slot, name, this.frame.allocate());
    this.frame.guards.push(guard);
    return (run) => guard.item(run);
  }

  site({ location, start, end, kind, operator, aggregation }: Origin & Operation): Site {
    return new Site(
      { location: this.place ?? location, start, end, kind, operator, aggregation },
      this.environment.dialect,
    );
  }

  get failsClosed(): boolean {
    return this.environment.dialect.onError === "fail";
  }

  /** Whether code that waits here can go on later in the same frame, and find its locals unchanged. */
  get isResumable(): boolean {
    return this.environment.suspends && !this.isRepeated;
  }

  /** The code of operands that are all needed, to be run in this order. */
  operands(parts: readonly Compiled[]): Code[] {
    const codes = parts.map(({ code }) => code);
    return this.environment.suspends ? together(codes) : codes;
  }

  /** The code of a whole decision or expression, with room for its locals. */
  entry(code: Code): Code {
    const { size } = this.frame;
    if (size === 0) return code;
    return (run) => {
      const outer = run.locals;
      run.locals = new Array(size);
      try {
        return code(run);
      } finally {
        run.locals = outer;
      }
    };
  }
}

/** A copy of the list that a loop is still adding to. */
export function snapshot(run: Run, index: number): List {
  const list = run.locals[index] as List;
  spendOnList(list.length);
  return list.slice();
}
