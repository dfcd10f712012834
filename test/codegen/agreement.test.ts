// Cases that generated models seldom reach, where the generated code and the closures could part.
import { expect, test } from "vitest";
import { document } from "../agents/models.ts";
import { bothWays } from "./support.ts";

const compared = (logic, inputs, parts = {}) =>
  bothWays(document({ D: logic }, { inputs: Object.keys(inputs), ...parts })).compare(inputs, { exact: "auto" });

test.each([
  ["x ** 40 * x = null", { x: 1e150 }, true],
  ["{unread: exp(x) * exp(x), r: 1}.r", { x: 14_000 }, null],
  ["{c: {b: x}, r: for i in [1..1] return [[c.a] = null, c.a = null]}.r", { x: 1 }, [[false, true]]],
  ["xs[item > o.limit]", { xs: [], o: {} }, []],
  ["xs[o.position]", { xs: [], o: {} }, null],
])("%s on %j is %j", (text, inputs, expected) => {
  expect(compared(text, inputs).outputs.D).toEqual(expected);
});
