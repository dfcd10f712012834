// Bars, lines, areas, points and cells: as many marks as the data asks for, of the sizes that it asks for.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readInstant } from "../../src/rows/values/instants.ts";
import { boxOf, draw, expectProportional, labelFaults, pointsOf, refusal, rowsOf, times } from "./support.ts";

const bars = (lines: unknown[][], y: object = {}, x: object = {}) =>
  draw({
    chartType: "bar",
    rows: lines.map(([k, v]) => (v === undefined ? { k } : { k, v })),
    encodings: { x: { field: "k", ...x }, y: { field: "v", ...y } },
  });
const heights = ({ marks }: Awaited<ReturnType<typeof draw>>) => marks.map((mark) => boxOf(mark).height);
const sales = rowsOf(
  ["region", "channel", "amount"],
  ["North", "Store", 30],
  ["North", "Web", 10],
  ["South", "Store", 20],
  ["South", "Web", 60],
);
const split = { x: "region", y: "amount", color: "channel" };

describe("bars", () => {
  test("have lengths in proportion to a plain sum of their rows", async () => {
    const line = fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.integer({ min: 1, max: 1000 }));
    await fc.assert(
      fc.asyncProperty(fc.array(line, { minLength: 1, maxLength: 30 }), async (lines) => {
        const keys = [...new Set(lines.map(([key]) => key))].sort();
        const totals = keys.map((key) => lines.reduce((sum, [each, value]) => sum + (each === key ? value : 0), 0));
        expectProportional(heights(await bars(lines)), totals);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  test.each([
    ["sum", "13"],
    ["count", "5"],
    ["average", "3.25"],
    ["median", "2"],
    ["min", "1"],
    ["max", "8"],
    ["distinct", "3"],
  ])("aggregate by %s to %s", async (aggregate, text) => {
    expect(
      (
        await bars(
          [1, 2, null, 2, 8].map((value) => ["a", value]),
          { aggregate },
        )
      ).cells,
    ).toEqual([["a", text]]);
  });

  test("stack from zero, each part on the one before", async () => {
    const chart = await draw({ chartType: "bar", rows: sales, encodings: split });
    const [first, second, third] = chart.marks.map(boxOf);
    expectProportional(heights(chart), [30, 10, 20, 60]);
    expect(second.y + second.height).toBeCloseTo(first.y);
    expect(third.y + third.height).toBeCloseTo(first.y + first.height);
    expect(chart.a11y.narrative.keyFindings).toContain("Highest total Amount: South (80).");
  });

  test("lie down where y is the category, and run both ways from zero", async () => {
    const chart = await draw({
      chartType: "bar",
      rows: rowsOf(["k", "v"], ["a", -20], ["b", 50]),
      encodings: { x: "v", y: "k" },
    });
    const [left, right] = chart.marks.map(boxOf);
    expectProportional([left.width, right.width], [20, 50]);
    expect(left.x + left.width).toBeCloseTo(right.x);
  });

  test("read numeric strings, and leave a gap for what is no number", async () => {
    const chart = await bars([["a", "1,200"], ["b", " 300 "], ["c", "$600.00"], ["d", null], ["e", "n/a"], ["f"]]);
    expectProportional(heights(chart), [1200, 300, 600]);
    expect(chart.wordsIn("axis-label")).toEqual(expect.arrayContaining(["d", "e", "f"]));
    expect(chart.warnings).toMatchObject([
      { code: "ROWS_SKIPPED", message: expect.stringMatching(/^3 values.*"n\/a"/) },
    ]);
    expect(chart.a11y.table.columns[1].isNumeric).toBe(true);
  });

  test.each([
    [
      ["1.234,5", "2,5"],
      ["1,234.5", "2.5"],
    ],
    [
      ["(300)", "−5"],
      ["-300", "-5"],
    ],
    [
      ["1e3", "12%"],
      ["1,000", "12"],
    ],
  ])("read %j as %j", async (given, read) => {
    expect((await bars(given.map((value, at) => [at, value]))).cells.map((cells) => cells[1])).toEqual(read);
  });

  test.each([
    [undefined, ["Rule 2", "rule 10", "Zed"]],
    ["none", ["Zed", "rule 10", "Rule 2"]],
    ["descending", ["Zed", "rule 10", "Rule 2"]],
    [{ field: "v", order: "descending" }, ["rule 10", "Zed", "Rule 2"]],
  ])("sort by %j", async (sort, order) => {
    const chart = await bars(
      [
        ["Zed", 2],
        ["rule 10", 3],
        ["Rule 2", 1],
      ],
      {},
      { sort },
    );
    expect(chart.wordsIn("axis-label").filter((word) => order.includes(word))).toEqual(order);
  });

  test("keep months in the calendar's order", async () => {
    expect(
      (
        await bars([
          ["Mar", 1],
          ["Jan", 1],
          ["Feb", 1],
        ])
      ).cells.map(([month]) => month),
    ).toEqual(["Jan", "Feb", "Mar"]);
  });

  test("average a rate that repeats, say so, and never total it", async () => {
    const chart = await draw({
      chartType: "bar",
      rows: rowsOf(["k", "approval_rate"], ["a", 0.2], ["a", 0.4], ["b", 0.5]),
      encodings: { x: "k", y: "approval_rate" },
    });
    expectProportional(heights(chart), [0.3, 0.5]);
    expect(chart.words).toContain("Approval rate (average)");
    expect(chart.a11y.narrative.keyFindings.join()).not.toMatch(/total/i);
  });

  test.each([
    [{ currency: "EUR" }, 1234.5, "€1,234.50"],
    [{ currency: "JPY" }, 1200, "¥1,200"],
    [{ format: ".1%" }, 0.256, "25.6%"],
    [{ format: ",d" }, 1234.4, "1,234"],
    [{ format: "$,f" }, 1200, "$1,200"],
  ])("format %j of %d as %s", async (binding, value, text) => {
    expect((await bars([["a", value]], binding)).cells).toEqual([["a", text]]);
  });

  test.each([
    ["total_price", "40"],
    ["Revenue last year", "40"],
    ["rating_count", "40"],
    ["unit_price", "20"],
    ["total per head", "20"],
    ["growth", "20"],
  ])("combine 10 and 30 of %s to %s", async (field, text) => {
    const rows = rowsOf(["k", field], ["a", 10], ["a", 30]);
    expect((await draw({ chartType: "bar", rows, encodings: { x: "k", y: field } })).cells).toEqual([["a", text]]);
  });

  test.each([
    [{}, "V (average, %)", "21"],
    [{ format: ".1%" }, "V (average)", "21.0%"],
  ])("average what is written with a percent sign (%j)", async (binding, label, text) => {
    const chart = await bars(
      [
        ["a", "12%"],
        ["a", "30%"],
      ],
      binding,
    );
    expect([chart.a11y.table.columns[1].label, chart.cells]).toEqual([label, [["a", text]]]);
  });

  test("are one for a name with and without spaces at its ends", async () => {
    const chart = await bars([
      ["North", 1],
      [" North\u00a0", 2],
    ]);
    expect([chart.cells, chart.a11y.table.caption]).toEqual([
      [["North", "3"]],
      "Bar chart: 1 row, combined from 2 rows",
    ]);
  });

  test.each([
    [["2024-01-05", "2025-01-05"], { timeUnit: "month", format: "%b" }, ["Jan 2024", "Jan 2025"], ["OPTION_IGNORED"]],
    [["2024-01-05", "2024-02-05"], { timeUnit: "month", format: "%b" }, ["Jan", "Feb"], []],
    [[1.2, 1.4], { format: "d" }, ["1.2", "1.4"], ["OPTION_IGNORED"]],
  ])("of %j are never merged by the format in %j", async (keys, x, labels, codes) => {
    const chart = await bars(
      keys.map((key) => [key, 1]),
      {},
      x,
    );
    expect([chart.cells.map(([label]) => label), chart.codes]).toEqual([labels, codes]);
  });

  test("have one unit along their axis", async () => {
    const chart = await bars([["a", 1.9e6]]);
    expect(chart.wordsIn("axis-label")).toEqual(["0", "0.5M", "1M", "1.5M", "2M", "a"]);
  });

  test("wrap a label that has no spaces, and cut none within a character", async () => {
    const names = ["東京本社営業第一部法人担当グループ", "大阪支社", "e\u0301".repeat(300), "x", "y", "z"];
    const chart = await bars(names.map((name) => [name, 1]));
    expect(chart.wordsIn("axis-label").join("")).toContain(names[0]);
    expect(chart.words).toContainEqual(expect.stringMatching(/^(e\u0301)+…$/));
  });

  test("list other fields in the table, with codes and years as they were given", async () => {
    const rows = [{ k: "a", v: 1, order: 10_481, year: 2024, kg: 1200 }];
    expect((await draw({ chartType: "bar", rows, encodings: { x: "k", y: "v" } })).cells).toEqual([
      ["a", "1", "10481", "2024", "1,200"],
    ]);
  });

  test("come from 200,000 rows", async () => {
    expectProportional(
      heights(
        await bars(
          times(200_000, (at) => [at % 4, at % 4]),
          { aggregate: "sum" },
        ),
      ),
      [0, 1, 2, 3],
    );
  });
});

describe("patterns", () => {
  const pattern = (id: string, rows: object[], encodings: object) =>
    draw({ pattern: `pattern:viz:${id}`, name: "Ours", rows, encodings });

  test.each([
    ["simple-bar", "bar"],
    ["stacked-bar", "bar"],
    ["multi-series-line", "line"],
    ["correlation-scatter", "scatter"],
    ["bubble-distribution", "scatter"],
  ])("%s draws the caller's rows as a %s", async (id, chartType) => {
    const chart = await pattern(id, sales, split);
    expect(chart).toMatchObject({
      chartType,
      mode: "explicit",
      words: expect.arrayContaining(["Ours", "North", "Web"]),
    });
    expect(chart.marks).toHaveLength(chartType === "line" ? 2 : 4);
  });

  test("grouped bars stand side by side on one baseline", async () => {
    const boxes = (await pattern("grouped-bar", sales, split)).marks.map(boxOf);
    expect(new Set(boxes.map(({ x }) => x)).size).toBe(4);
    expect(new Set(boxes.map(({ y, height }) => Math.round(y + height))).size).toBe(1);
  });

  test("shares fill each bar", async () => {
    expectProportional(
      heights(await pattern("stacked-100-bar", [...sales, { region: "West", channel: "Web", amount: 0 }], split)),
      [0.75, 0.25, 0.25, 0.75],
    );
  });

  test("diverging bars take their colour from their sign", async () => {
    const { marks } = await pattern("diverging-bar", rowsOf(["k", "v"], ["a", -1], ["b", 2], ["c", 3]), {
      x: "k",
      y: "v",
    });
    const [a, b, c] = marks.map(({ attributes }) => attributes.fill);
    expect([a === b, b === c]).toEqual([false, true]);
  });

  test("a histogram counts each value once", async () => {
    const chart = await pattern(
      "histogram",
      [0.1, 0.2, 0.3, 0.3, 0.35, 0.6].map((v) => ({ v })),
      { x: "v" },
    );
    expect(chart.cells).toEqual([
      ["0.1 to 0.2", "1"],
      ["0.2 to 0.3", "1"],
      ["0.3 to 0.4", "3"],
      ["0.6 to 0.7", "1"],
    ]);
    expectProportional(heights(chart), [1, 1, 3, 1]);
  });

  test("a histogram bins numbers that have a stray word among them", async () => {
    const chart = await pattern(
      "histogram",
      times(40, (at) => ({ v: at === 3 ? "n/a" : at })),
      { x: "v" },
    );
    expect([chart.cells[0], chart.codes]).toEqual([["0 to 5", "4"], ["ROWS_SKIPPED"]]);
  });

  test("a running total holds its level where a series has no row", async () => {
    const chart = await pattern("running-total-area", rowsOf(["t", "k", "v"], [1, "a", 1], [2, "b", 5], [3, "a", 2]), {
      x: "t",
      y: "v",
      color: "k",
    });
    expect(chart.cells.map((cells) => cells[1])).toEqual(["1", "1", "3", "0", "5", "5"]);
  });
});

describe("lines and areas", () => {
  const line = (lines: unknown[][], chartType = "line") =>
    draw({ chartType, rows: lines.map(([t, v]) => ({ t, v })), encodings: { x: "t", y: "v" } });

  test("run through their values in the order of time", async () => {
    const chart = await line([
      ["2024-01-04", 40],
      ["2024-01-01", 0],
      ["2024-01-02", 10],
    ]);
    const points = pointsOf(chart.marks[0]);
    expectProportional(
      points.map(([x]) => x - points[0][0]),
      [0, 1, 3],
    );
    expectProportional(
      points.map(([, y]) => points[0][1] - y),
      [0, 10, 40],
    );
    expect(chart.a11y.narrative.keyFindings).toEqual([
      "V rises from 0 (1 Jan 2024) to 40 (4 Jan 2024).",
      "V ranges from a low of 0 (1 Jan 2024) to a high of 40 (4 Jan 2024).",
    ]);
  });

  test("keep categories in row order", async () => {
    expect(
      (
        await line([
          ["z", 1],
          ["a", 2],
        ])
      )
        .wordsIn("axis-label")
        .slice(-2),
    ).toEqual(["z", "a"]);
  });

  test.each(["line", "area"])("a null breaks a %s, and a value between gaps is a dot", async (chartType) => {
    const chart = await line(
      [1, 2, null, 4, null, 3, 5].map((value, at) => [at, value]),
      chartType,
    );
    expect(chart.marks[0].attributes.d.match(/M/g)).toHaveLength(3);
    expect(chart.elements.filter(({ role, tag }) => role === "lone-point" && tag === "path")).toHaveLength(1);
  });

  test("are not coloured by an aggregate, which varies along them", async () => {
    const chart = await draw({
      chartType: "line",
      rows: sales,
      encodings: { ...split, color: { field: "amount", aggregate: "max" } },
    });
    expect([chart.codes, chart.wordsIn("legend-label"), chart.marks.length]).toEqual([["OPTION_IGNORED"], [], 1]);
  });

  test("areas stack", async () => {
    const [lower, upper] = (await draw({ chartType: "area", rows: sales, encodings: split })).marks.map(pointsOf);
    const floor = lower[2][1];
    expectProportional(
      [...lower.slice(0, 2), ...upper.slice(0, 2)].map(([, y]) => floor - y),
      [30, 20, 40, 80],
    );
  });

  test.each([
    [
      ["2024-Q1", "2024-Q2"],
      ["Q1 2024", "Q2 2024"],
    ],
    [
      ["Mar 2024", "April 2024"],
      ["Mar 2024", "Apr 2024"],
    ],
    [
      ["03/12/2024", "03/13/2024"],
      ["12 Mar 2024", "13 Mar 2024"],
    ],
    [
      ["03/04/2024", "25/04/2024"],
      ["3 Apr 2024", "25 Apr 2024"],
    ],
    [
      ["2024-03-01T01:30:00+02:00", "2024-03-01 10:00"],
      ["29 Feb 2024 23:30", "1 Mar 2024 10:00"],
    ],
    [["2024-03-01"], ["1 Mar 2024"]],
    [
      ["2024-02-30", "2024-02-31"],
      ["2024-02-30", "2024-02-31"],
    ],
  ])("%j are read as %j", async (given, read) => {
    expect((await line(given.map((date) => [date, 1]))).cells.map(([date]) => date)).toEqual(read);
  });

  test.each([[[1_717_200_000, 1_717_286_400]], [[1_717_200_000_000, 1_717_286_400_000]], [[20_240_601, 20_240_602]]])(
    "the numbers %j are days in June",
    async (given) => {
      const rows = given.map((t) => ({ t, v: 1 }));
      const { cells } = await draw({
        chartType: "line",
        rows,
        encodings: { x: { field: "t", type: "temporal" }, y: "v" },
      });
      expect(cells.map(([date]) => date)).toEqual(["1 Jun 2024", "2 Jun 2024"]);
    },
  );

  test.each([
    ["2024-03-01T01:30:00+02:00", "T (UTC)"],
    ["2024-03-01T01:30:00Z", "T"],
    ["2024-03-01", "T"],
  ])("%s is shown under the title %s", async (time, title) => {
    expect((await line([[time, 1]])).wordsIn("axis-title")).toContain(title);
  });

  test("years under another name have no thousands separator", async () => {
    expect(
      (
        await line([
          [2020, 1],
          [2021, 2],
        ])
      )
        .wordsIn("axis-label")
        .slice(-2),
    ).toEqual(["2020", "2021"]);
  });

  test("a day is read as the platform reads it, or not at all", () => {
    const part = (min: number, max: number, digits: number) =>
      fc.integer({ min, max }).map((value) => `${value}`.padStart(digits, "0"));
    fc.assert(
      fc.property(
        fc.oneof(part(0, 9999, 4), fc.constantFrom("1900", "2000", "2024")),
        part(0, 13, 2),
        fc.oneof(part(0, 32, 2), part(28, 31, 2)),
        (...parts) => {
          const text = parts.join("-");
          const date = new Date(text);
          expect(readInstant(text, {})).toBe(date.toJSON()?.startsWith(text) ? date.getTime() : Number.NaN);
        },
      ),
      { seed: 5, numRuns: 3000 },
    );
  });

  test("integer years are years", async () => {
    const chart = await draw({
      chartType: "line",
      rows: rowsOf(["year", "v"], [2020, 1], [2021, 2]),
      encodings: { x: "year", y: "v" },
    });
    expect(chart.wordsIn("axis-label").slice(-2)).toEqual(["2020", "2021"]);
  });

  test("100,000 points are thinned to their envelope, and the output says so", async () => {
    const chart = await line(times(100_000, (at) => [at, at === 12_345 ? 99 : at === 777 ? -99 : Math.sin(at)]));
    const { length } = pointsOf(chart.marks[0]);
    expect(length).toBeLessThan(2100);
    expect(chart.warnings).toMatchObject([
      { code: "DOWNSAMPLED", message: expect.stringContaining(`${length.toLocaleString("en")} of 100,000`) },
    ]);
    expect(chart.cells).toEqual(
      expect.arrayContaining([
        ["12,345", "99"],
        ["777", "-99"],
      ]),
    );
  });
});

describe("points and cells", () => {
  test("points lie at their values, with areas in proportion to size", async () => {
    const rows = rowsOf(["a", "b", "n"], [0, 0, 100], [5, 1, 400], [20, 4, 900]);
    const { marks } = await draw({ chartType: "scatter", rows, encodings: { x: "a", y: "b", size: "n" } });
    expectProportional(
      marks.map(({ matrix }) => matrix[4] - marks[0].matrix[4]),
      [0, 5, 20],
    );
    expectProportional(
      marks.map(({ matrix }) => marks[0].matrix[5] - matrix[5]),
      [0, 1, 4],
    );
    expectProportional(
      marks.map((mark) => boxOf(mark).width ** 2),
      [100, 400, 900],
    );
  });

  test("sizes that hardly differ draw a warning, not an error", async () => {
    const request = {
      chartType: "scatter",
      rows: rowsOf(["a", "n"], [1, 10], [2, 11]),
      encodings: { x: "a", y: "a", size: "n" },
    };
    expect((await draw(request)).codes).toEqual(["A11Y_8"]);
    expect((await draw({ ...request, a11yEquivalence: false })).codes).toEqual([]);
  });

  test("a thinned cloud keeps its outliers", async () => {
    const chart = await draw({
      chartType: "scatter",
      rows: times(30_000, (at) => ({ a: at % 100, b: at === 20_000 ? 500 : at % 7 })),
      encodings: { x: "a", y: "b" },
    });
    expect(chart.codes).toEqual(["DOWNSAMPLED"]);
    expect(chart.cells).toContainEqual(["0", "500"]);
  });

  test("a thinned cloud keeps its largest bubble", async () => {
    const rows = times(21_000, (at) => ({ a: at % 10, b: at % 7, n: at === 20_000 ? 999 : 1 }));
    const chart = await draw({ chartType: "scatter", rows, encodings: { x: "a", y: "b", size: "n" } });
    expect(chart.cells).toContainEqual(["0", "1", "999"]);
  });

  test("a correlation is that of the points as they are drawn", async () => {
    const rows = times(9, (at) => ({ a: 10 ** at, b: at }));
    const chart = await draw({ chartType: "scatter", rows, encodings: { x: { field: "a", scale: "log" }, y: "b" } });
    expect(chart.a11y.narrative.keyFindings[0]).toContain("r = 1.00");
  });

  test("a matrix names both sides of its diagonal, and totals no fractions", async () => {
    const rows = rowsOf(["a", "b", "r"], ["p", "p", 1], ["p", "q", -0.5]);
    const chart = await draw({ chartType: "heatmap", rows, encodings: { x: "a", y: "b", color: "r" } });
    expect(chart.a11y.narrative.keyFindings).toEqual(["Highest R: p, p (1).", "Lowest R: p, q (-0.5)."]);
  });

  test("a cell hides no category without a warning", async () => {
    const rows = rowsOf(["a", "b", "s"], ["p", "p", "ok"], ["p", "p", "bad"], ["p", "q", "ok"], ["p", "q", "ok"]);
    const chart = await draw({ chartType: "heatmap", rows, encodings: { x: "a", y: "b", color: "s" } });
    expect([chart.marks.length, chart.warnings]).toMatchObject([
      2,
      [{ message: expect.stringMatching(/^1 row left out/) }],
    ]);
  });

  test("a cell whose colour is an unreadable date stays empty", async () => {
    const rows = rowsOf(["a", "b", "t"], ["p", "p", "2024-01-05"], ["p", "q", "soon"]);
    const chart = await draw({
      chartType: "heatmap",
      rows,
      encodings: { x: "a", y: "b", color: { field: "t", type: "temporal" } },
    });
    expect([chart.marks.length, chart.codes]).toEqual([1, ["ROWS_SKIPPED"]]);
  });

  test("a heatmap's summed colour is a ramp, darker for more", async () => {
    const rows = [...sales, { region: "North", channel: "Web", amount: 5 }];
    const chart = await draw({
      pattern: "pattern:viz:time-grid-heatmap",
      rows,
      encodings: { x: "region", y: "channel", color: { field: "amount", aggregate: "sum", range: ["#000", "#fff"] } },
    });
    expect(chart.wordsIn("cell-label")).toEqual(["30", "20", "15", "60"]);
    const greens = chart.marks.map(({ attributes }) => Number(attributes.fill.split(",")[1]));
    expect(greens.toSorted((a, b) => b - a)).toEqual([greens[2], greens[1], greens[0], greens[3]]);
    expect(chart.codes).toEqual(["OPTION_IGNORED"]);
  });
});

describe("traps in the libraries", () => {
  test("months stay in their month, and in their year", async () => {
    const chart = await bars(
      [
        ["2024-03-31T23:59:59Z", 1],
        ["2025-03-01", 2],
        ["2025-04-01", 3],
      ],
      {},
      { timeUnit: "month" },
    );
    expect(chart.cells).toEqual([
      ["Mar 2024", "1"],
      ["Mar 2025", "2"],
      ["Apr 2025", "3"],
    ]);
  });

  test("a date and its midnight are one instant", async () => {
    expect(
      (
        await bars([
          ["2025-03-02", 1],
          ["2025-03-02T00:00:00", 2],
        ])
      ).cells,
    ).toEqual([["2 Mar 2025", "3"]]);
  });

  test.each(["rain [mm]", "p.95", 'a"b\\', "it's", "__proto__", "constructor", "v_start", "datum", "if", "0"])(
    "a field named %s is drawn under that name",
    async (field) => {
      const chart = await draw({
        chartType: "bar",
        rows: rowsOf(["k", field], ["a", 4], ["b", 2]),
        encodings: { x: "k", y: field, color: "k" },
      });
      expectProportional(heights(chart), [4, 2]);
      expect(chart.words.map((word) => word.toLowerCase())).toContain(field === "v_start" ? "v start" : field);
    },
  );

  test("null and empty categories are bars of their own", async () => {
    const chart = await bars([
      [null, 2],
      ["", 5],
      ["web", 4],
    ]);
    expectProportional(heights(chart), [2, 5, 4]);
    expect(chart.words).toEqual(expect.arrayContaining(["(missing)", "(empty)", "web"]));
  });

  test("bars on a log scale are visible and rise", async () => {
    expectProportional(
      heights(
        await bars(
          [
            ["a", 3],
            ["b", 40],
            ["c", 900],
          ],
          { scale: "log" },
        ),
      ),
      [3, 40, 900].map(Math.log10),
    );
    const request = {
      chartType: "bar",
      rows: [{ k: "a", v: 0 }],
      encodings: { x: "k", y: { field: "v", scale: "log" } },
    };
    expect(await refusal(request)).toMatchObject({ code: "INVALID_DATA", path: "/encodings/y" });
  });

  test("wide letters get more room than narrow ones", async () => {
    const [wide, narrow] = await Promise.all(
      ["WWWWWWWW", "iiiiiiii"].map((k) =>
        draw({ chartType: "bar", rows: [{ k, v: 1 }], encodings: { x: "v", y: "k" } }),
      ),
    );
    expect(boxOf(wide.marks[0]).x - boxOf(narrow.marks[0]).x).toBeCloseTo(8 * 12 * (0.944 - 0.222), -0.5);
    expect(labelFaults(wide)).toEqual([]);
  });
});
