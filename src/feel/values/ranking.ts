// A list of constant values and ranges, such as allowed values, and the place of a value in it.
import { spend } from "../limits.ts";
import { passes } from "./compare.ts";
import type { Value } from "./value.ts";

export class Ranking {
  declare readonly tests: readonly Value[];
  /** The first place of each string, double and boolean. */
  declare private readonly plain: Map<Value, number>;
  /** The places of the other tests. */
  declare private readonly others: number[];

  constructor(tests: readonly Value[]) {
    this.tests = tests;
    this.plain = new Map();
    this.others = [];
    for (const [place, test] of tests.entries()) {
      if (typeof test === "object") this.others.push(place);
      else if (!this.plain.has(test)) this.plain.set(test, place);
    }
  }

  /** The place of the first test that the value passes, or else the number of tests. */
  placeOf(value: Value): number {
    const { tests, others } = this;
    // An object may equal a plain value, as a long decimal does a double, so it is held to every test.
    const isPlain = typeof value !== "object";
    const named = (isPlain ? this.plain.get(value) : undefined) ?? tests.length;
    const count = isPlain ? others.length : tests.length;
    for (let index = 0; index < count; index++) {
      const place = isPlain ? others[index] : index;
      if (place > named) break;
      spend(4);
      if (passes(value, tests[place])) return place;
    }
    return named;
  }
}
