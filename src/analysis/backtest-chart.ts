// A backtest as an ordinary chart request: a sankey from the old answers to the new.
import { counted, grouped } from "../diagnostics/index.ts";
import type { HostValue } from "../feel/host/write.ts";
import { sameAnswer } from "./answers.ts";
import type { BacktestResult, OutputChanges } from "./backtest.ts";
import { brief } from "./phrases.ts";

/** What `renderChart` takes. */
export interface SankeyRequest {
  chartType: "sankey";
  name: string;
  sankey: { nodes: { name: string; group: string }[]; links: { source: string; target: string; value: number }[] };
  output: { width: number; height: number };
}

type Flow = [source: string, target: string, count: number];

const MAX_ANSWERS = 12;
const PIXELS_PER_NODE = 34;

const label = (value: HostValue): string =>
  value === null ? "no answer" : typeof value === "string" ? brief(value, 42).replace(/^"|"$/g, "") : brief(value, 40);

function flowsOf({ transitions, numbers, partial, changed }: OutputChanges, compared: number): Flow[] {
  const totals = (side: "before" | "after"): string[] => {
    const counts = new Map<string, number>();
    for (const each of transitions) counts.set(label(each[side]), (counts.get(label(each[side])) ?? 0) + each.count);
    return [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  };
  const [olds, news] = [totals("before"), totals("after")];
  if (numbers && (partial || olds.length > MAX_ANSWERS)) {
    // Amounts are too many to name, so only the way in which they moved is drawn.
    const { raised, lowered } = numbers;
    const moves = {
      higher: raised,
      lower: lowered,
      "otherwise changed": changed - raised - lowered,
      "the same": compared - changed,
    };
    return Object.entries(moves).map(([move, count]) => ["all rows", `now ${move}`, count]);
  }
  const named = (value: HostValue, known: string[]): string =>
    known.indexOf(label(value)) < MAX_ANSWERS ? label(value) : "another answer";
  const flows = transitions.map(
    ({ before, after, count }): Flow => [`was ${named(before, olds)}`, `now ${named(after, news)}`, count],
  );
  const left = partial ? compared - transitions.reduce((total, { count }) => total + count, 0) : 0;
  return [...flows, ["was another answer", "now another answer", left]];
}

/** Draws the named output, or else the one with few answers that changed most. Undefined where nothing was compared. */
export function backtestChart({ outputs, compared }: BacktestResult, name?: string): SankeyRequest | undefined {
  const isNamed = ({ transitions, partial }: OutputChanges): boolean =>
    !partial &&
    transitions.length <= MAX_ANSWERS ** 2 &&
    transitions.some((each) => typeof each.before !== "number" && !sameAnswer(each.before, each.after));
  const [output] = outputs
    .filter(({ path }) => name === undefined || path.join(".") === name)
    .sort((a, b) => +isNamed(b) - +isNamed(a) || b.changed - a.changed);
  if (!output) return undefined;
  const links = new Map<string, SankeyRequest["sankey"]["links"][number]>();
  for (const [source, target, count] of flowsOf(output, compared)) {
    const key = JSON.stringify([source, target]);
    if (count > 0) links.set(key, { source, target, value: count + (links.get(key)?.value ?? 0) });
  }
  const answerOf = (node: string): string => node.replace(/^(?:was|now) /, "");
  const answers = [...new Set([...links.values()].flatMap(({ source, target }) => [source, target].map(answerOf)))];
  // With both sides in one order, what stays runs straight across.
  const sides = (["source", "target"] as const).map((side) =>
    [...new Set([...links.values()].map((link) => link[side]))].sort(
      (a, b) => answers.indexOf(answerOf(a)) - answers.indexOf(answerOf(b)),
    ),
  );
  return {
    chartType: "sankey",
    name: `${output.path.join(".")}: ${grouped(output.changed)} of ${counted(compared, "answer")} changed`,
    sankey: { nodes: sides.flat().map((each) => ({ name: each, group: answerOf(each) })), links: [...links.values()] },
    output: {
      width: 720,
      height: Math.max(400, 80 + PIXELS_PER_NODE * Math.max(...sides.map(({ length }) => length))),
    },
  };
}
