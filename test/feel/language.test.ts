import { describe, expect, test } from "vitest";
import { compileFeel, Decimal, evaluateFeel, formatDiagnostic, parseJson, stringifyJson } from "../../src/index.ts";

describe("values", () => {
  test.each([
    ["0.1 + 0.2 = 0.3", true],
    ["string(1 / 3)", "0.3333333333333333333333333333333333"],
    ["string(2 ** 100)", "1267650600228229401496703205376"],
    ["string(9007199254740992 + 1)", "9007199254740993"],
    ["decimal(1234.5, -2)", 1200],
    ["round half up(1 / 8, 2)", 0.13],
    ["decimal(1 / 8, 2)", 0.12],
    ["floor(-7 / 2)", -4],
    ["0.3 / 0.1 >= 3", true],
    ["-0 * 5", 0],
    ["2 + 3 * 4 ** 2", 50],
    ['string length("🐎")', 1],
    ['substring("a🐎b🐎c", -3, 2)', "b🐎"],
    ['"\\uFFFD" < "🐎"', true],
    ['string({a: [1, "x", @"2026-01-31"], "b-c": null})', '{a: [1, "x", 2026-01-31], "b-c": null}'],
    ['@"2024-01-31" + @"P1M"', "2024-02-29"],
    ['@"2026-03-29T01:30:00@Europe/Berlin" + @"PT1H"', "2026-03-29T03:30:00@Europe/Berlin"],
    ['@"2026-10-25T03:00:00@Europe/Berlin" - @"2026-10-25T01:00:00@Europe/Berlin"', "PT3H"],
    ['@"2026-10-25T02:30:00@Europe/Berlin".time offset', "PT2H"],
    ['@"-P1DT2H".hours', -2],
    ['@"PT1S" / 3', "PT0.333333333S"],
    ['week of year(@"2027-01-02")', 53],
    ["for i in [1..4) return i", [1, 2, 3]],
    ["for i in 1..3 return count(partial[item != null])", [0, 1, 2]],
    ["for i in 1..2 return partial[true]", [[], [[]]]],
    ["(for i in 1..3 return function() count(partial))[2]()", 1],
    ['{"a-b": 1, "a - b": 2, r: [a-b, a - b]}.r', [1, 2]],
    [
      'distinct values([{a: 1, b: [2]}, {b: [2.0], a: 1}, {a: 1, b: ["2"]}])',
      [
        { a: 1, b: [2] },
        { a: 1, b: ["2"] },
      ],
    ],
    ['count(distinct values([@"2026-01-01T00:30:00+01:00", @"2025-12-31T23:30:00Z", @"2025-12-31T23:30:00"]))', 2],
    ["count(distinct values([[12345678901234567891], [12345678901234567892], [12345678901234567891]]))", 2],
    [String.raw`replace("A-7", "\A(?<letter>\x41)\\u002d\p{Digit}\z", "$1")`, "A"],
    ["for i in 1..3 return count(partial)", [0, 1, 2]],
    ["for i in 1..3 return partial", [[], [[]], [[], [[]]]]],
    ["for f in (for i in 1..3 return function() i) return f()", [1, 2, 3]],
    ["{fact: function(n) if n = 0 then 1 else n * fact(n - 1), r: fact(10)}.r", 3628800],
    ["(function(a, b) a - b)(b: 1, a: 5)", 4],
    ["{date: 5, d: date(2026, 1, date)}.d", "2026-01-05"],
    ["[[1, 2], [3]][count(item) > 1]", [[1, 2]]],
    ["[{a: 1, b: [{c: 1}, {c: 2}]}][b[c = a] = [{c: 1}]].a", [1]],
    ["5 in (? > 3 and ? < 6)", true],
    ["5 in (1, [4..6[, 9)", true],
    ["5 in (2 + 2) + 1", true],
    ["some x in [null, false] satisfies x", null],
    ["[1..5] instance of range<number>", true],
    ['distinct values([1, 1.0, "1", [1], [1.0], @"12:00:00Z", @"13:00:00+01:00"])', [1, "1", [1], "12:00:00Z"]],
    ["{__proto__: 1, constructor: 2}.__proto__", 1],
    ['{a: 5, b: 2, r: [{"a + b": a + b}, {"a + b": a + b}]}.r', [{ "a + b": 7 }, { "a + b": 7 }]],
    ["{a: 5, b: 2, c: {a-b: 9}, r: [c.a-b, a-b, for a-b in [a-b] return a-b, a-b]}.r", [9, 3, [3], 3]],
    ["{a: 5, b: 2, r: (function(a*b) a*b)(1) + a*b}.r", 11],
    ["{count-down: function(n) if n = 0 then 0 else count-down(n - 1), r: count-down(3)}.r", 0],
    ['[range("[2..)") = (>= 2), range("(..2)") = (< 2), range(" ] .. 2] ") = (<= 2)]', [true, true, true]],
    ["[20 between null and 10, 20 in [null..10], 0 in (0..null]]", [false, false, false]],
    ['@"2026-01-01T10:00:00+09:00" > @"2026-01-01T09:00:00"', true],
    ['@"2026-01-01T10:00:00" between @"2026-01-01T10:00:00@Asia/Tokyo" and @"2026-01-02T00:00:00Z"', true],
    ['@"10:00:00" < @"11:00:00+05:00"', true],
    ['[date("2012-03-07-05:00"), date and time("2012-03-07Z")]', ["2012-03-07", "2012-03-07T00:00:00Z"]],
    ['[substring("abc", 4), substring("abc", 2, 9), substring("", 1)]', ["", "bc", ""]],
    ['number("1.5", null, ",")', 1.5],
    [String.raw`matches("a", "\p{Lu}", "i")`, false],
    ["for row in [[1, 2], [3]], n in row return n", [1, 2, 3]],
    ["[1, 2] in (sum(?) < 4)", true],
    ["[1, 2] in (every n in ? satisfies n > 1)", false],
    ["{a: 1} in [{b: 1}, {a: 1}]", true],
    ["[(function(sum) sum(5))(function(n) n + 1), for sum in [function(n) -n] return sum(5)]", [6, [-5]]],
    ['{c: {"a + ": {"a + b": 1}}, r: get value(c, "a + ").a + b}.r', 1],
    ['{first-name: context put({}, "first-name", 1).first-name}', { "first-name": 1 }],
    ["{values in a list: [1, 2], r: some i in values in a list satisfies even(i)}.r", true],
    ['@"2018-03-01T00:00:00Z" - @"P3M"', "2017-12-01T00:00:00Z"],
    ["for a**a in [1] return a**a", [1]],
    ["{a /* key */ : 1}.a // end", 1],
  ])("%s is %j", (expression, value) => {
    expect(evaluateFeel(expression)).toEqual({ value, diagnostics: [] });
  });
});

describe("names", () => {
  test.each([
    ["Monthly  Income * 12", { "Monthly Income": 2 }, 24],
    ["Years in business > 2", { "Years in business": 3 }, true],
    ["a-b", { a: 5, b: 1 }, 4],
    ["a - b", { a: 5, b: 1, "a-b": 9 }, 9],
    ["firm.profit and loss.q1", { firm: { "profit and loss": { q1: 7 } } }, 7],
    ["rows[ship-to = 2].id", { rows: [{ "ship-to": 2, id: 1 }] }, [1]],
    ["for sale and 2nd hand", { "for sale": true, "2nd hand": true }, true],
    ["`net price` + 1", { "net price": 1 }, 2],
    ["größe + 1", { größe: 1 }, 2],
    ["count + count([1])", { count: 2 }, 3],
    ["constructor", { constructor: 1 }, 1],
    ["x.__proto__", JSON.parse('{"x": {"__proto__": 3}}'), 3],
  ])("%s reads %j", (expression, inputs, value) => {
    expect(evaluateFeel(expression, inputs)).toEqual({ value, diagnostics: [] });
  });

  test("a compiled expression is told of unusual names", () => {
    const expression = compileFeel("Years in business + 1", { names: ["Years in business"] });
    expect([1, 2].map((years) => expression.evaluate({ "Years in business": years }).value)).toEqual([2, 3]);
  });

  test("an output named __proto__ is an ordinary property", () => {
    expect(Object.entries(evaluateFeel("{__proto__: {a: 1}}").value)).toEqual([["__proto__", { a: 1 }]]);
  });
});

describe("no null is silent", () => {
  test.each(["min(1 / 0, 1)", "max(1, 1 / 0)", "sort([1 / 0, 1])", "sort([1 / 0, 1], function(a, b) a < b)"])(
    "%s reports only the error that made the null",
    (expression) => {
      expect(evaluateFeel(expression).diagnostics.map(({ code }) => code)).toEqual(["division-by-zero"]);
    },
  );

  test.each([
    ["1 +", "error syntax-error", "the text ends"],
    ["a == 1", "error syntax-error", "a single ="],
    ["price => 1", "error syntax-error", "FEEL writes <=, >="],
    ["price in (>= 5 and < 10)", "error syntax-error", "[5..10)"],
    ["1 / 0", "error division-by-zero", "1 / 0"],
    ['1 + "a"', "error type-mismatch", 'the number 1 and the string "a"'],
    ["1 + null", "error null-operand", "cannot add"],
    ["null < 1", "warning null-comparison", "cannot compare null"],
    ["min(null, 1)", "error null-operand", "but item 1 is null"],
    ["max([true])", "error type-mismatch", "values that have an order"],
    ['"2026-03-31" < today()', "error type-mismatch", 'give it the type "date", or read it with date()'],
    ['"2026-03-31" + @"P1D"', "error type-mismatch", "read it with date()"],
    ['"PT3H" < @"P1D"', "error type-mismatch", "read it with duration()"],
    ['day of week("2026-03-31T10:00:00")', "error type-mismatch", "read it with date and time()"],
    ['"31.03.2026" < today()', "error type-mismatch", "write it in ISO 8601"],
    ["prise * 2", "error unknown-name", 'did you mean "price"?'],
    ["toString", "error unknown-name", '"toString" is not defined'],
    ["uper case(1)", "error unknown-function", 'did you mean "upper case"?'],
    ["order.totl", "error missing-entry", 'did you mean "total"?'],
    ["order.line2", "error missing-entry", 'no entry "line2"'],
    ["[1][3]", "warning missing-item", "no position 3"],
    ["abs(1, 2)", "error wrong-arguments", "it takes (n)"],
    ['substring(strng: "a")', "error wrong-arguments", 'did you mean "string"?'],
    ['date("2026-02-30")', "error invalid-argument", "is not a date"],
    ['matches("a", "(")', "error invalid-pattern", "never closed"],
    ["sum([])", "warning empty-list", "empty list"],
    ["10 ** 7000", "error out-of-range", "too large"],
    ['@"2026-01-01T00:00:00" = @"2026-01-01T00:00:00Z"', "error type-mismatch", "give both an offset"],
    ["1 instance of numbr", "error unknown-type", 'did you mean "number"?'],
    ["bad", "error input-type", "NaN"],
  ])("%s gives %s", (expression, heading, words) => {
    const { value, diagnostics } = evaluateFeel(expression, {
      price: 1,
      order: { total: 1, line1: "" },
      bad: Number.NaN,
    });
    expect(value).toBeNull();
    expect(formatDiagnostic(diagnostics[0])).toMatch(new RegExp(`^${heading}:`));
    expect(formatDiagnostic(diagnostics[0])).toContain(words);
  });

  test("a diagnostic marks the part at fault", () => {
    expect(formatDiagnostic(evaluateFeel("2 * (1 / 0)").diagnostics[0])).toBe(
      ["error division-by-zero: division by zero", "    2 * (1 / 0)", "         ^^^^^"].join("\n"),
    );
  });

  test("a loop reports a fault once", () => {
    expect(evaluateFeel("for i in 1..1000 return i / 0").diagnostics).toHaveLength(1);
  });

  test.each(["order.coupon = null", "[][price > 1]", "[][flag]"])("%s needs no word", (expression) => {
    expect(evaluateFeel(expression, { order: {} }).diagnostics).toEqual([]);
  });
});

describe("the host", () => {
  test("gives Date, bigint, Decimal, Map and Set", () => {
    const inputs = {
      d: new Date(1500),
      b: 2n ** 70n,
      x: new Decimal("0.10000000000000000001"),
      m: new Map([["k", new Set([1])]]),
    };
    expect(evaluateFeel("[d, string(b), string(x), m.k]", inputs).value).toEqual([
      "1970-01-01T00:00:01.5Z",
      "1180591620717411303424",
      "0.10000000000000000001",
      [1],
    ]);
  });

  test("gives an iterator as a list", () => {
    const inputs = { xs: new Set([4, 5]).values(), order: { lines: [7, 8, 9].values() } };
    expect(evaluateFeel("[count(xs), count(order.lines)]", inputs).value).toEqual([2, 3]);
  });

  test("gives an iterator that has no end", () => {
    function* ones() {
      for (;;) yield 1;
    }
    const { diagnostics } = evaluateFeel("count(xs)", { xs: ones() }, { limits: { listLength: 100 } });
    expect(diagnostics.map(({ code }) => code)).toEqual(["limit-exceeded"]);
  });

  test("gets exact numbers on request", () => {
    const { value } = evaluateFeel("[0.5, 2 / 3]", {}, { exact: true });
    expect(value.map((each) => Decimal.isDecimal(each) && each.toString())).toEqual([
      "0.5",
      "0.6666666666666666666666666666666667",
    ]);
    expect(evaluateFeel("[0.5, 2 / 3]", {}, { exact: "auto" }).value.map((each) => typeof each)).toEqual([
      "number",
      "object",
    ]);
  });

  test("keeps every digit through JSON", () => {
    const { value } = evaluateFeel("{n: n + 1}", parseJson('{"n": 12345678901234567890.5}'), { exact: "auto" });
    expect(stringifyJson(value)).toBe('{"n":12345678901234567891.5}');
  });

  test("reads its clock once", () => {
    let reads = 0;
    const clock = () => new Date(Date.UTC(2026, 0, 1 + reads++, 23));
    expect(evaluateFeel("[now(), today(), now()]", {}, { clock }).value).toEqual([
      "2026-01-01T23:00:00Z",
      "2026-01-01",
      "2026-01-01T23:00:00Z",
    ]);
  });

  test("supplies functions, which never fold", () => {
    let calls = 0;
    const functions = {
      next: () => ++calls,
      "net of": {
        parameters: ["gross", "rate"],
        run: (gross, rate) => evaluateFeel("gross / rate", { gross, rate }).value,
      },
      fails: () => JSON.parse("{"),
      later: async () => 1,
    };
    const expression = compileFeel("[next(), net of(rate: 2, gross: 9)]", { functions });
    expect([expression.evaluate().value, expression.evaluate().value]).toEqual([
      [1, 4.5],
      [2, 4.5],
    ]);
    expect(evaluateFeel("[fails(), later()]", {}, { functions }).diagnostics.map(({ code }) => code)).toEqual([
      "host-function",
      "host-function",
    ]);
  });
});

test.each([
  ["abs([null])", "null-operand"],
  ['substring("abc", 5)', "invalid-argument"],
  ['substring("abc", -4)', "invalid-argument"],
  ['duration("P1W")', "invalid-argument"],
  ['range("(..)")', "invalid-argument"],
  ['range("[1..]")', "invalid-argument"],
  ['replace("abc", ".*", "x")', "invalid-pattern"],
  ["[1, 2][{a: 1}]", "type-mismatch"],
  ["5 between null and 10", "null-comparison"],
  ['substring("a", [null])', "null-operand"],
  ["{i: 1, r: [][i]}.r", "missing-item"],
])("%s is null, and says why", (expression, code) => {
  expect(evaluateFeel(expression)).toMatchObject({ value: null, diagnostics: [{ code }] });
});

test("under Camunda, a quantifier goes on past an item that is no boolean", () => {
  const { value, diagnostics } = evaluateFeel(
    "[some x in [1, true] satisfies x, every x in [1, true] satisfies x]",
    {},
    { dialect: "camunda" },
  );
  expect(value).toEqual([true, null]);
  expect(diagnostics).toHaveLength(2);
});

test.each([
  ["x > 1 AND x < 9", "lower case"],
  ["x is null", "x = null"],
  ["x not in (1, 2)", "not(x in"],
  ["x in 1..9", "[1..10]"],
  ["round(x)", "round half up"],
  ["is defined(x)", "Camunda"],
  ['"abc".length', "string length"],
  ["[{a: 1}][a = 1].a + 1", "[1]"],
  ['{a: 1}["a"]', "get value"],
  ['today() > "2026-01-01"', "date()"],
  ["today() - 1", "P1D"],
  ['(today() - @"2000-01-01").years', "years and months duration"],
  ["x in (x > 1)", "? > 5"],
])("%s gets a hint", (expression, hint) => {
  expect(evaluateFeel(expression, { x: 5 }).diagnostics[0].hint).toContain(hint);
});

test("JSON keeps any key beside a long number", () => {
  const text =
    '{"__proto__":{"n":12345678901234567891},"toJSON":"1e999 \\"2","isLosslessNumber":true,"m":[0.1,1e+400]}';
  const value = parseJson(text);
  expect(stringifyJson(value)).toBe(text);
  expect(stringifyJson(evaluateFeel("x", { x: value }, { exact: "auto" }).value)).toBe(text);
  const lookalike = { constructor: 1, toStringTag: "[object Decimal]" };
  expect(evaluateFeel("x", { x: lookalike }).value).toEqual(lookalike);
});

test("Camunda reads a time with no seconds", () => {
  const text = '[time("13:30"), date and time("2026-03-31T13:30+01:00")]';
  expect(evaluateFeel(text, {}, { dialect: "camunda" }).value).toEqual(["13:30:00", "2026-03-31T13:30:00+01:00"]);
  expect(evaluateFeel(text).value).toBe(null);
});

test("a key inside an input is a name only after a dot and in a filter", () => {
  const inputs = { a: 5, b: 2, rows: [{ "a-b": 1 }] };
  expect(evaluateFeel("[a-b, rows[a-b = 1].a-b]", inputs)).toEqual({ value: [3, [1]], diagnostics: [] });
});

test.each([parseJson("1e9999"), new Decimal(Number.NaN)])("the input %s is refused", (x) => {
  expect(evaluateFeel("x + 1", { x }).diagnostics[0].code).toBe("input-type");
  expect(stringifyJson([x])).toBe("[null]");
});

test("a long list that stands in a value several times is written each time", () => {
  const list = Array.from({ length: 20 }, (_, index) => ({ text: `$& "${index}"` }));
  const plain = { a: list, b: [list, { c: list }] };
  expect(stringifyJson(plain)).toBe(JSON.stringify(plain));
  const digits = Array(20).fill(new Decimal("0.12345678901234567891"));
  expect(stringifyJson([digits, digits])).toBe(`[[${digits}],[${digits}]]`);
});
