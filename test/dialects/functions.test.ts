// Camunda's FEEL: its functions, names and nulls.
import { expect, test } from "vitest";
import { evaluateFeel } from "../../src/index.ts";

const camunda = (expression: string, inputs = {}) => evaluateFeel(expression, inputs, { dialect: "camunda" });

test.each([
  ["[is defined(1), is defined(null), is defined(absent), is defined({a: 1}.b)]", [true, false, false, false]],
  ["[is defined(date), get or else(product, 7), count([1])]", [false, 7, 1]],
  ['[get or else(null, "x"), get or else(false, 1), get or else(default: 2, value: absent)]', ["x", false, 2]],
  ['[assert(4, 4 > 1), assert(4, true, "never")]', [4, 4]],
  ['[get value({a: {b: 1}}, ["a", "b"]), get value({a: 1}, []), get value({a: 1}, ["a", "b"])]', [1, null, null]],
  ['[get value({a: 1}, "a"), get value(context: {a: 2}, key: "a"), get value(m: {a: 3}, key: "a")]', [1, 2, 3]],
  ['[time("T23:59:00"), time("T08:30"), time("T10:00:00+01:00")]', ["23:59:00", "08:30:00", "10:00:00+01:00"]],
  ["[5 in ? < 10, 5 in ? + 1 < 3, 5 in ? between 1 and 9, 5 in [1..9] and 2 in ? > 3]", [true, false, true, false]],
  ['[2 * 3 instance of number, 1 + 2 instance of string, "a" + "b" instance of string]', [true, false, true]],
  [
    "[union(lists: [[1], [2, 1]]), concatenate(lists: [[1], [1]]), concatenate([[1], [2]])]",
    [
      [1, 2],
      [1, 1],
      [1, 2],
    ],
  ],
  ["[append(list: [1], items: [2, 3]), append([1], [2]), sublist(list: [1, 2], start: 2)]", [[1, 2, 3], [1, [2]], [2]]],
  ['[number(from: "1,500", grouping: ","), number(from: "1.500,5", grouping: ".", decimal: ",")]', [1500, 1500.5]],
  ["get entries(context: {a: 1})", [{ key: "a", value: 1 }]],
  ['date and time(@"2026-07-01T12:00:00Z", "Europe/Berlin")', "2026-07-01T14:00:00@Europe/Berlin"],
  ['date and time(date: @"2026-07-01T12:00:00+02:00", timezone: "Z")', "2026-07-01T10:00:00Z"],
  ['date and time(@"2026-07-01T12:00:00", "+02:00")', "2026-07-01T12:00:00+02:00"],
  ['date and time(@"2026-07-01", @"12:00:00")', "2026-07-01T12:00:00"],
  ['date and time("2026-01-05T09:00:00+01:00[Europe/Berlin]")', "2026-01-05T09:00:00@Europe/Berlin"],
  ['date and time("2026-01-05T09:00:00.123@Europe/Berlin")', "2026-01-05T09:00:00.123@Europe/Berlin"],
  ['[last day of month(@"2028-02-03"), last day of month(@"2026-04-03T10:00:00")]', ["2028-02-29", "2026-04-30"]],
  ["duplicate values([3, 1, {a: 1}, 3, {a: 1}, 3])", [3, { a: 1 }]],
  ["[is empty([]), is empty([null])]", [true, false]],
  ["[partition([1, 2, 3], 2), partition([], 2), partition([1], 5)]", [[[1, 2], [3]], [], [[1]]]],
  ['[string join(["a", null, "b"], ", ", "[", "]"), string join(["a", "b"])]', ["[a, b]", "ab"]],
  [String.raw`[extract("a12 b3 ٤", "\d+"), extract("a", "x")]`, [["12", "3"], []]],
  [String.raw`[trim(" a b\t\n"), is blank(" \t"), is blank(""), is blank(" a")]`, ["a b", true, true, false]],
  ['[to base64("Grüße"), from base64("R3LDvMOfZQ==")]', ["R3LDvMOfZQ==", "Grüße"]],
  [
    'to json({a: [1.50, null, true], "b c": "x\\"y", d: @"2026-01-05"})',
    '{"a":[1.5,null,true],"b c":"x\\"y","d":"2026-01-05"}',
  ],
  ['to json(@"2026-01-05T09:00:00@Europe/Berlin")', '"2026-01-05T09:00:00+01:00[Europe/Berlin]"'],
  ['from json(to json({d: @"2026-01-05"})).d instance of string', true],
  ['string(from json("[12345678901234567890.5]")[1])', "12345678901234567890.5"],
  ["[string length(uuid()), uuid() = uuid(), random number() in [0..1)]", [36, false, true]],
  ['[fromAi(3), fromAi(3, "a number", "number", {}, {}), fromAi(value: 3, type: "number")]', [3, 3, 3]],
  [
    '[put({a: 1}, "b", 2), put all({a: 1}, {a: 2}), context merge([{a: 1}, {b: 2}])]',
    [{ a: 1, b: 2 }, { a: 2 }, { a: 1, b: 2 }],
  ],
  ['context put({a: 1}, ["b", "c"], 2)', { a: 1, b: { c: 2 } }],
  ["[and([true, false]), or([true, false]), and(true, true) and or(false, true)]", [false, true, true]],
  ['number("1,500", ",")', 1500],
  ['substring("abc", 2, 10)', "bc"],
  ["{a: 1, b: a + 1, a: b + 1, c: a, a: 9}", { a: 9, b: 2, c: 3 }],
  ['context([{key: "a", value: 1}, {key: "a", value: 2}])', { a: 2 }],
  ['[string(@"PT0S"), string(@"P0M"), string({a: 1, b: ["x", @"P1D"]})]', ["P0D", "P0Y", '{a:1, b:["x", P1D]}']],
  ["[some n in 1..5 satisfies n > 4, every n in 1..5 satisfies n > 4]", [true, false]],
  ["[5 in (? > 3), 5 in (odd(?) and ? > 7)]", [true, false]],
  ['[decimal(2.5, 0, "half_up"), decimal(n: -1.51, scale: 1, mode: "FLOOR"), decimal(2.5, 0)]', [3, -1.6, 2]],
  ["[sublist([1, 2], 5), sublist([1, 2], -5), sublist([1, 2], -3, 2), sublist([1, 2], 2)]", [[], [1, 2], [1], [2]]],
  ["[insert before([], 1, 9), insert before([1], -4, 9), insert before([1, 2], 2, 9)]", [[9], [9, 1], [1, 9, 2]]],
  ["[remove([1, 2], 3), remove([1, 2], -3), remove([1, 2], -1)]", [[1, 2], [1, 2], [1]]],
  ["[concatenate([1], null, 2), union([null], null)]", [[1, null, 2], [null]]],
  ["[odd(1.5), even(1.5), odd(-3), even(2)]", [false, false, true, true]],
  ["[{a: 1}, {b: 2}].a", [1, null]],
  ["[{a: 1}, {a: null}][a > 0]", [{ a: 1 }]],
])("%s", (expression, expected) => {
  const { value, diagnostics } = camunda(expression);
  expect(value).toEqual(expected);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
});

test.each([
  ["nowhere(1)", "unknown-function"],
  ["abs(1, 2)", "wrong-arguments"],
  ['is empty("a")', "type-mismatch"],
  ['upper case(["a"])', "type-mismatch"],
  ['string join(["a", 1], ",", "", "")', "type-mismatch"],
  ["[1] = 1", "type-mismatch"],
  ['1 + "a"', "type-mismatch"],
  ['decimal(1.5, 0, "nearest")', "invalid-argument"],
  ['decimal(1.5, 0, "UNNECESSARY")', "invalid-argument"],
  ["partition([1], 0)", "invalid-argument"],
  ['from json("{")', "invalid-argument"],
  ['from base64("*")', "invalid-argument"],
  ['date and time(@"2026-07-01T12:00:00Z", "Mars")', "invalid-argument"],
  ["absent", "missing-input"],
])("%s is null with %s, and the evaluation goes on", (expression, code) => {
  expect(camunda(`[${expression}, 2]`)).toMatchObject({ value: [null, 2], diagnostics: [{ code }] });
});

test("a failed assertion ends the evaluation", () => {
  const text = 'get or else(assert(n, n > 0, "n must be positive"), 1)';
  expect(camunda(text, { n: -1 })).toEqual({
    value: null,
    diagnostics: [
      {
        code: "assertion-failed",
        severity: "error",
        message: "n must be positive",
        location: { text, start: 12, end: 50 },
      },
    ],
  });
  expect(camunda("[assert(1, null), 2]").value).toBeNull();
  expect(camunda("if true then 1 else assert(1, false)")).toEqual({ value: 1, diagnostics: [] });
});

test("odd names go in backticks", () => {
  const inputs = { "a-b": 1, a: 5, b: 2, "net price": 3, cart: { "item-count": 4 } };
  expect(camunda("[`a-b`, a-b, `net price`, cart.`item-count`]", inputs).value).toEqual([1, 3, 3, 4]);
});

test("the standard has none of the extensions", () => {
  expect(evaluateFeel("is defined(1)").diagnostics).toMatchObject([{ code: "unknown-function" }]);
});
