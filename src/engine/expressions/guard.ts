// A name in a filter depends on the filter's item only where that has a field of the name, which only running tells.
import { Context, type Shape } from "../../feel/values/context.ts";
import type { Value } from "../../feel/values/value.ts";
import type { Run } from "./run.ts";

export class Guard {
  readonly level: number;
  /** The slot that holds the run's ticks as they were when the item was last asked for the name. */
  readonly askedAt: number;
  private readonly index: number;
  private readonly name: string;
  private shape: Shape | undefined = undefined;
  private found = false;

  constructor(item: { index: number; level: number }, name: string, askedAt: number) {
    this.index = item.index;
    this.level = item.level;
    this.name = name;
    this.askedAt = askedAt;
  }

  item(run: Run): Value {
    run.locals[this.askedAt] = run.ticks;
    return run.locals[this.index] as Value;
  }

  isField(run: Run): boolean {
    const item = this.item(run);
    if (!(item instanceof Context)) return false;
    if (item.shape !== this.shape) {
      this.found = item.shape.indexOf(this.name) >= 0;
      this.shape = item.shape;
    }
    return this.found;
  }
}
