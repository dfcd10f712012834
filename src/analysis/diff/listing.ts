// The changes of one decision as a search finds them, merged into few.

import { isRecord } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { spend } from "../../feel/limits.ts";
import { FAILURE } from "../sets/value-set.ts";
import type { Terms } from "../terms/terms.ts";
import type { Shown } from "./changes.ts";
import { around, type Bounds, merged } from "./regions.ts";

interface Part {
  bounds: Bounds;
  shown: Shown;
  throughout: boolean;
}

const MAX_UNSETTLED = 40;
const PARTS_PER_CHANGE = 20;

export function nullsIn(value: HostValue): number {
  if (value === null) return 1;
  return isRecord(value) ? Object.values(value).reduce<number>((sum, each) => sum + nullsIn(each), 0) : 0;
}

export class Listing {
  isFull = false;
  private readonly terms: Terms;
  private readonly most: number;
  private readonly groups = new Map<string, Part[]>();
  /** The regions in which answers are computed, one for each group of that kind. */
  private readonly loose = new Map<string, Bounds>();
  /** The regions for which there is neither an example nor a proof. */
  private readonly unsettled: Bounds[] = [];
  private count = 0;
  private added = 0;

  constructor(terms: Terms, most: number) {
    this.terms = terms;
    this.most = most;
  }

  /** Whether a change says of a region that answers may differ in it. */
  covers(inner: Bounds): boolean {
    spend(20 * this.loose.size);
    return [...this.loose.values()].some((bounds) =>
      [...bounds].every(([term, set]) => inner.get(term)?.isWithin(set)),
    );
  }

  get isComplete(): boolean {
    return this.unsettled.every((bounds) => this.covers(bounds));
  }

  /** True where the unsettled are too many to go on. */
  leaveUnsettled(bounds: Bounds): boolean {
    return !this.covers(bounds) && this.unsettled.push(bounds) > MAX_UNSETTLED;
  }

  /** Only parts with one key are merged. True where the list is full. */
  add(key: string, given: Part): boolean {
    const before = this.groups.get(key) ?? [];
    const group = before.slice();
    let part = given;
    for (let at = 0; at < group.length; at++) {
      const bounds = part.throughout
        ? merged(group[at].bounds, part.bounds, this.terms)
        : around(group[at].bounds, part.bounds);
      if (!bounds) continue;
      // An example in which all inputs are given reads better.
      const [kept] = group.splice(at, 1);
      part = { ...(nullsIn(part.shown.example) < nullsIn(kept.shown.example) ? part : kept), bounds };
      at = -1;
    }
    const count = this.count + group.length + 1 - before.length;
    if (count <= this.most) {
      this.count = count;
      this.groups.set(key, [...group, part]);
      if (!part.throughout) this.loose.set(key, part.bounds);
    }
    this.isFull = count > this.most || ++this.added > PARTS_PER_CHANGE * this.most;
    return this.isFull;
  }

  /** Those whose examples give all inputs come first. */
  parts(): Part[] {
    const lacks = ({ shown, bounds }: Part): number =>
      [...bounds].some(([term, set]) => term.kind === "variable" && set.isWithin(FAILURE))
        ? 2
        : +(nullsIn(shown.example) > 0);
    return [...this.groups.values()].flat().sort((a, b) => lacks(a) - lacks(b));
  }
}
