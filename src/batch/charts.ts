// A batch's counts as two ordinary chart requests: its outcomes, and its rule hits.
import type { ChartRequest } from "../charts/index.ts";
import type { BatchCounts, BatchSummary } from "./index.ts";
import { numbersIn, OTHER_OUTCOMES, regroup } from "./tally.ts";

type Bar = [label: string, count: number];

const MAX_OUTCOMES = 20;
const MAX_RULES = 40;
const byCount = (a: Bar, b: Bar) => b[1] - a[1];

export function outcomeChart({ failed }: BatchSummary, counts: BatchCounts): ChartRequest {
  const texts = [...counts.outcomes].flatMap(([value, count]): Bar[] =>
    typeof value === "string" ? [[value || "(no answer)", count]] : [],
  );
  const named = texts
    .filter(([label]) => label !== OTHER_OUTCOMES)
    .sort(byCount)
    .slice(0, MAX_OUTCOMES);
  const others = texts.filter((bar) => !named.includes(bar)).reduce((sum, [, count]) => sum + count, 0);
  const rest: Bar[] = [
    [OTHER_OUTCOMES, others],
    ["(error)", failed],
  ];
  return bars(`Rows by ${counts.output}`, "Outcome", "Rows", [
    ...numberBars(counts),
    ...named,
    ...rest.filter(([, count]) => count > 0),
  ]);
}

/** A bar for each number or, where there are many, for each band of a round width. */
function numberBars(counts: BatchCounts): Bar[] {
  const numbers = numbersIn(counts);
  if (numbers.length <= MAX_OUTCOMES && !counts.step)
    return numbers.map((each) => [String(each), counts.outcomes.get(each)!]);
  const least = Math.max(numbers.at(-1)! / MAX_OUTCOMES - numbers[0] / MAX_OUTCOMES, counts.step ?? 0);
  const width = [1, 2, 5, 10]
    .map((factor) => factor * 10 ** Math.floor(Math.log10(least)))
    .find((each) => each >= least)!;
  const banded = regroup(counts.outcomes, width);
  const starts = numbersIn({ outcomes: banded });
  const startOf = (band: number) => Number(((Math.round(starts[0] / width) + band) * width).toPrecision(15));
  const length = Math.round(starts.at(-1)! / width - starts[0] / width) + 1;
  return Array.from({ length }, (_, band) => [
    `${startOf(band)} to < ${startOf(band + 1)}`,
    banded.get(startOf(band)) ?? 0,
  ]);
}

/** `undefined` where no table ran. */
export function ruleChart({ hits }: BatchCounts): ChartRequest | undefined {
  const all = [...hits].flatMap(([table, rules]) =>
    [...rules]
      .sort(([a], [b]) => (a || Infinity) - (b || Infinity))
      .map(
        ([rule, count]): Bar => [
          `${hits.size > 1 ? `${table}: ` : ""}${rule === 0 ? "no rule" : `rule ${rule}`}`,
          count,
        ],
      ),
  );
  if (all.length === 0) return undefined;
  const subject = hits.size === 1 ? `Rule hits in ${[...hits.keys()][0]}` : "Rule hits";
  if (all.length <= MAX_RULES) return bars(subject, "Rule", "Hits", all);
  const unused = all.filter(([, count]) => count === 0).length;
  const name = `${subject}: the top ${MAX_RULES}; ${unused.toLocaleString("en")} rules never matched`;
  return bars(name, "Rule", "Hits", all.sort(byCount).slice(0, MAX_RULES));
}

function bars(name: string, label: string, measure: string, data: Bar[]): ChartRequest {
  return {
    chartType: "bar",
    name,
    rows: data.map(([text, count]) => ({ [label]: text, [measure]: count })),
    encodings: {
      y: { field: label, type: "nominal", sort: "none" },
      x: { field: measure, type: "quantitative", format: ",d" },
    },
  };
}
