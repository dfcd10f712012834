// Each fast way against a plain one.
import { Decimal as Base } from "decimal.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileFeel, evaluateFeel } from "../../src/index.ts";

const Decimal = Base.clone({ precision: 34, rounding: Base.ROUND_HALF_EVEN, modulo: Base.ROUND_FLOOR });
const Wide = Base.clone({ precision: 120 });
const runs = (numRuns) => ({ seed: 20270102, numRuns });

const scaled = (largest, places) =>
  fc
    .tuple(fc.integer({ min: -largest, max: largest }), fc.integer({ min: 0, max: places }))
    .map(([digits, shift]) => Number(`${digits}e-${shift}`));
const number = fc.oneof(
  scaled(50, 1),
  scaled(1e6, 4),
  scaled(2 ** 53 - 1, 18),
  fc
    .tuple(fc.constantFrom(1e15, -1e15, 5e14, 1e11, 2 ** 53), fc.integer({ min: -2, max: 2 }))
    .map(([edge, step]) => edge + step),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);

const exactly = (expression, inputs) => expression.evaluate(inputs, { exact: true }).value?.toString() ?? null;
const spelt = (decimal) => (decimal.isFinite() ? decimal.plus(0).toString().replace(/^-0$/, "0") : null);

test.each([
  ["a + b", "plus"],
  ["a - b", "minus"],
  ["a * b", "times"],
  ["a / b", "dividedBy"],
  ["modulo(a, b)", "modulo"],
])("%s equals decimal.js", (text, method) => {
  const expression = compileFeel(text);
  fc.assert(
    fc.property(number, number, (a, b) => exactly(expression, { a, b }) === spelt(new Decimal(a)[method](b))),
    runs(10_000),
  );
});

test.each([
  ["decimal", Base.ROUND_HALF_EVEN],
  ["floor", Base.ROUND_FLOOR],
  ["ceiling", Base.ROUND_CEIL],
  ["round up", Base.ROUND_UP],
  ["round down", Base.ROUND_DOWN],
  ["round half up", Base.ROUND_HALF_UP],
  ["round half down", Base.ROUND_HALF_DOWN],
])("%s of a number and of a quotient equals decimal.js", (name, mode) => {
  const expressions = [0, 1, 2, 5, 14, 30].map((scale) => [
    scale,
    compileFeel(`${name}(a, ${scale})`),
    compileFeel(`${name}(a / b, ${scale})`),
  ]);
  fc.assert(
    fc.property(number, number, fc.constantFrom(...expressions), (a, b, [scale, plain, quotient]) => {
      expect(exactly(plain, { a })).toBe(spelt(new Decimal(a).toDecimalPlaces(scale, mode)));
      expect(exactly(quotient, { a, b })).toBe(spelt(new Decimal(a).dividedBy(b).toDecimalPlaces(scale, mode)));
    }),
    runs(3000),
  );
});

test("comparing a quotient equals decimal.js, also at a tie", () => {
  fc.assert(
    fc.property(scaled(1e4, 2), scaled(1e4, 2), fc.constantFrom(0, 0, 1e-9, -1e-12, 3), (b, c, nudge) => {
      const a = new Decimal(b).times(c).plus(nudge).toNumber();
      const order = new Decimal(a).dividedBy(b).comparedTo(c);
      const { value } = evaluateFeel(`[a / b < ${c}, a / b <= ${c}]`, { a, b });
      expect(value).toEqual(b === 0 ? null : [order < 0, order <= 0]);
    }),
    runs(2000),
  );
});

const { formula } = fc.letrec((tie) => ({
  formula: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("a", "b", "c", "3", "0.1", "(1 / 3)"),
    fc
      .tuple(tie("formula"), fc.constantFrom("+", "-", "*", "/", "/", "**"), tie("formula"))
      .map((parts) => `(${parts.join(" ")})`),
    fc.tuple(fc.constantFrom("-", "sqrt", "log", "exp"), tie("formula")).map(([name, inner]) => `${name}(${inner})`),
  ),
}));

test("a formula that is rounded or compared gives what its 34 digits give", () => {
  const uses = ["decimal(#, 2)", "round half up(#, 0)", "floor(#, 1)", "round up(#, 12)", "# < a", "b >= #", "# > 0"];
  const operand = fc.oneof(
    scaled(12, 1),
    scaled(12, 1),
    number,
    fc.constantFrom(null, "a", new Decimal(2).dividedBy(7)),
  );
  fc.assert(
    fc.property(
      formula,
      fc.array(fc.record({ a: operand, b: operand, c: operand }), { minLength: 5 }),
      (text, inputs) => {
        const all = (value) => `[${uses.map((use) => use.replace("#", value))}]`;
        const [estimated, exact] = [compileFeel(all(text)), compileFeel(`{value: ${text}, r: ${all("value")}}.r`)];
        for (const each of inputs) expect(exactly(estimated, each)).toBe(exactly(exact, each));
      },
    ),
    runs(400),
  );
});

test("comparing long numbers equals decimal.js", () => {
  const expression = compileFeel("[a < b, a = b, a > b]");
  const long = fc.tuple(
    number,
    fc.integer({ min: -400, max: 400 }),
    fc.integer({ min: 1, max: 34 }),
    fc.constantFrom(1, -1, 0),
  );
  fc.assert(
    fc.property(long, fc.boolean(), ([digits, exponent, place, step], asDouble) => {
      const a = new Decimal(digits).dividedBy(7).times(`1e${exponent}`);
      const near = a.times(new Decimal(`${step}e-${place}`).plus(1));
      const b = asDouble && Number.isFinite(near.toNumber()) ? near.toNumber() : near;
      expect(expression.evaluate({ a, b }).value).toEqual([a.lt(b), a.eq(b), a.gt(b)]);
    }),
    runs(5000),
  );
});

test("a whole power is the correctly rounded one", () => {
  const [plain, long] = [compileFeel("a ** n"), compileFeel("(1 + a / 12) ** n")];
  const power = (base, n) => spelt(new Decimal(new Wide(base).toPower(n)).toSignificantDigits());
  fc.assert(
    fc.property(scaled(9999, 4), fc.integer({ min: -400, max: 400 }), (a, n) => {
      expect(exactly(plain, { a, n })).toBe(power(a, n));
      expect(exactly(long, { a, n })).toBe(power(new Decimal(a).dividedBy(12).plus(1), n));
    }),
    runs(2000),
  );
});

test("the calendar equals Date", () => {
  const expression = compileFeel('{d: @"1970-01-01" + @"P1D" * days, r: [d, d.weekday, (d - @"1970-01-01").days]}.r');
  fc.assert(
    fc.property(fc.integer({ min: -719_000, max: 2_900_000 }), (days) => {
      const date = new Date(days * 86_400_000);
      expect(expression.evaluate({ days }).value).toEqual([
        date.toISOString().slice(0, 10),
        date.getUTCDay() || 7,
        days,
      ]);
    }),
    runs(3000),
  );
});

test("a zone's clock equals Intl", () => {
  const zones = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"];
  fc.assert(
    fc.property(fc.constantFrom(...zones), fc.integer({ min: 0, max: 2e9 }), (timeZone, seconds) => {
      const start = `@"1970-01-15T00:00:00@${timeZone}"`;
      const { value } = evaluateFeel(`string(${start} + (@"1970-01-01T00:00:00Z" - ${start}) + @"PT1S" * seconds)`, {
        seconds,
      });
      expect(value).toBe(
        `${new Date(seconds * 1000).toLocaleString("sv", { timeZone }).replace(" ", "T")}@${timeZone}`,
      );
    }),
    runs(500),
  );
});

const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("a", "b", "c", ".", "[ab]", "[^a]"),
    tie("pattern").map((inner) => `(${inner})`),
  ),
  piece: fc
    .tuple(tie("atom"), fc.constantFrom("", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}"))
    .map((parts) => parts.join("")),
  branch: fc.array(tie("piece"), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("")),
  pattern: fc.array(tie("branch"), { minLength: 1, maxLength: 2 }).map((branches) => branches.join("|")),
}));

test("patterns match as JavaScript's do", () => {
  const expressions = [
    "matches(text, pattern)",
    'matches(text, "^(?:" + pattern + ")$")',
    'replace(text, pattern, "<$0>")',
  ].map((text) => compileFeel(text));
  fc.assert(
    fc.property(pattern, fc.string({ unit: fc.constantFrom("a", "b", "c"), maxLength: 7 }), (source, text) => {
      const [found, whole, replaced] = expressions.map((each) => each.evaluate({ text, pattern: source }).value);
      expect([found, whole]).toEqual([new RegExp(source).test(text), new RegExp(`^(?:${source})$`).test(text)]);
      // XPath refuses to replace nothing, and engines differ on where a repeated group that can be empty stops.
      if (new RegExp(source).test("")) expect(replaced).toBeNull();
      else if (!/\)[*+?{]/.test(source)) expect(replaced).toBe(text.replace(new RegExp(source, "g"), "<$&>"));
    }),
    runs(3000),
  );
});

test("substring counts code points, in short texts and in long ones", () => {
  const expression = compileFeel("[string length(text), substring(text, from, count)]");
  const characters = fc.array(fc.constantFrom("a", "ж", "🐎"), { minLength: 1, maxLength: 400, size: "max" });
  fc.assert(
    fc.property(characters, fc.nat(), fc.nat(9), fc.boolean(), (list, place, count, fromEnd) => {
      const start = place % list.length;
      const inputs = { text: list.join(""), from: fromEnd ? start - list.length : start + 1, count };
      expect(expression.evaluate(inputs).value).toEqual([list.length, list.slice(start, start + count).join("")]);
    }),
    runs(300),
  );
});

const item = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0, 1, 0.5, "", "1", "a", 10n ** 20n, 1e20, new Date(0)),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom("a", "b"), tie("value"), { noNullPrototype: true }),
  ),
})).value;

test("distinct values keeps the items that equal none before them", () => {
  const expression = compileFeel(
    "[distinct values(xs), (for i in 1..count(xs) return {i: i, x: xs[i]})[index of(xs, x)[1] = i].x]",
  );
  fc.assert(
    fc.property(fc.array(item, { minLength: 1, maxLength: 20 }), (xs) => {
      const [fast, plain] = expression.evaluate({ xs }).value;
      expect(fast).toEqual(plain);
    }),
    runs(500),
  );
});

test.each(["a.k < b.k", "a.k > b.k", "b.k < a.k", "b.k > a.k", "a.k < a.k"])(
  "sorting by %s equals calling the function",
  (condition) => {
    const expressions = [condition, `all(${condition})`].map((body) => compileFeel(`sort(xs, function(a, b) ${body})`));
    const keys = fc.oneof(...[fc.nat(5), fc.string({ maxLength: 1 }), item].map((key) => fc.array(key)));
    fc.assert(
      fc.property(keys, (list) => {
        const [fast, plain] = expressions.map((each) => each.evaluate({ xs: list.map((k, at) => ({ k, at })) }).value);
        expect(fast).toEqual(plain);
      }),
      runs(200),
    );
  },
);

test("a long number goes to the caller as the nearest double, also almost midway between two", () => {
  const expression = compileFeel("a");
  const Exact = Base.clone({ precision: 200 });
  const quotient = fc.tuple(number, scaled(1e6, 4)).map(([a, b]) => new Decimal(a).dividedBy(b || 7));
  const nearMidway = fc
    .tuple(
      fc.bigInt({ min: 2n ** 52n, max: 2n ** 53n }),
      fc.integer({ min: -110, max: 5 }),
      fc.integer({ min: 16, max: 34 }),
    )
    .map(([mantissa, power, digits]) =>
      new Exact(`${mantissa}.5`).times(new Exact(2).pow(power)).toSignificantDigits(digits),
    );
  fc.assert(
    fc.property(fc.oneof(quotient, nearMidway), (a) => {
      fc.pre(Number.isFinite(a.toNumber()));
      return expression.evaluate({ a }).value === a.toNumber();
    }),
    runs(20_000),
  );
});
