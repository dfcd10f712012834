// Constant unary tests, as in a table's column or a list of allowed values. The engine's own classes say what they match.
import { type Axis, Classes, OTHER_CLASS, type Spans } from "../../engine/index.ts";
import { kindBit, kindBits, TEMPORAL_KINDS } from "../../feel/values/value.ts";
import type { ConstantCell } from "../../resolve/index.ts";
import type { Interval, Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import type { Encoding } from "./encoding.ts";
import { comparable } from "./numbers.ts";
import { type Form, kindsOf, only, opened, type Symbolic } from "./symbolic.ts";
import { partsOfCall } from "./unknown.ts";

type Test = (spans: Spans) => Term;

const holds = (spans: Spans, wanted: number): boolean => spans.findLastIndex((edge) => edge <= wanted) % 2 === 0;
const inClass =
  (own: number): Test =>
  (spans) =>
    t.truth(holds(spans, own));

/** The parts of the spans that lie on the axis, counted from its first class. */
function runsOn({ first, end }: Axis, spans: Spans): [from: number, to: number][] {
  const runs: [number, number][] = [];
  for (let at = 0; at < spans.length; at += 2) {
    const [from, to] = [Math.max(spans[at], first), Math.min(spans[at + 1], end)];
    if (from < to) runs.push([from - first, to - first]);
  }
  return runs;
}

function onAxis(axis: Axis, term: Term, bounds: readonly Term[]): Test {
  return (spans) => {
    const runs = runsOn(axis, spans);
    if (axis.ordered) {
      const intervals = runs.map(
        ([from, to]): Interval => ({
          from: bounds[(from - 1) >> 1],
          excludesFrom: from % 2 === 0,
          to: bounds[(to - 1) >> 1],
          excludesTo: to % 2 === 1,
        }),
      );
      return t.within(term, intervals);
    }
    const points = (named: readonly Term[]): Term =>
      t.within(
        term,
        named.map((point) => ({ from: point, to: point })),
      );
    if (runs[0]?.[0] !== 0) return points(runs.flatMap(([from, to]) => bounds.slice(from - 1, to - 1)));
    return t.not(points(runs.flatMap(([, to], at) => bounds.slice(to - 1, runs[at + 1] && runs[at + 1][0] - 1))));
  };
}

/** A value, looked up among some cells. */
export class Lookup {
  readonly classes: Classes;
  private readonly tests: readonly { when: Term; test: Test }[];

  constructor(encoding: Encoding, cells: readonly ConstantCell[], value: Symbolic) {
    this.classes = new Classes(cells);
    encoding.hasMetTemporal ||= this.classes.axes.some(({ bounds }) => kindBit(bounds[0]) & TEMPORAL_KINDS);
    this.tests = value.map(({ when, form }) => ({ when, test: this.testOf(encoding, cells, form) }));
  }

  private testOf(encoding: Encoding, cells: readonly ConstantCell[], form: Form): Test {
    const { classes } = this;
    if (form.kind === "constant") return inClass(classes.classOf(form.value));
    if (!(kindsOf(form) & (kindBits.list - 1))) return inClass(OTHER_CLASS);
    if (form.kind !== "opaque") {
      const axis = classes.axes.find(({ family }) => family === form.kind);
      if (!axis) return inClass(OTHER_CLASS);
      const bounds = axis.bounds.map((value) => opened({ kind: "constant", value }));
      if (form.kind === "string")
        return onAxis(
          axis,
          form.term,
          axis.bounds.map((bound) => t.text(bound as string)),
        );
      if ("number" in form && bounds.every((bound) => "number" in bound)) {
        const places = bounds.reduce((most, { number }) => Math.max(most, number.places), 0);
        return onAxis(
          axis,
          comparable(form.number, places),
          bounds.map(({ number }) => number.term),
        );
      }
    }
    const own = partsOfCall(encoding, { name: "a comparison", key: cells }, [only(form)])("class", "int");
    return (spans) =>
      t.within(
        own,
        spans.flatMap((edge, at) => (at % 2 ? [] : [{ from: t.numeral(edge), to: t.numeral(spans[at + 1] - 1) }])),
      );
  }

  /** Where the value is of one of these classes. */
  isIn(spans: Spans): Term {
    if (spans[0] === 0 && spans[1] === this.classes.count) return t.TRUE;
    return t.any(this.tests.map(({ when, test }) => t.and(when, test(spans))));
  }

  passes(cell: ConstantCell): Term {
    return this.isIn(this.classes.spansOf(cell));
  }
}
