// A comparison and a backtest in words: for a terminal, or as Markdown for a pull request.
import { counted, grouped, listed, oneLine } from "../../diagnostics/index.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import type { HostValue } from "../../feel/host/write.ts";
import { compareNumbers, Decimal128, type FeelNumber } from "../../feel/values/number.ts";
import { entryOf, sameAnswer } from "../answers.ts";
import type { BacktestResult, NumberChanges, OutputChanges } from "../backtest.ts";
import { groupBy } from "../groups.ts";
import { assumptionsInWords, brief, indented, rulesInWords, whereInWords } from "../phrases.ts";
import type { Change, DiffResult, RuleChange } from "./changes.ts";

export interface ReportOptions {
  markdown?: boolean;
  /** The most changes to print for one decision; 10 by default. */
  most?: number;
}

/** Text from a model stays text: it opens no tag or link, names nobody, and ends no cell. */
const escaped = (text: string): string =>
  oneLine(text).replace(/[\\`*_[\]<>|&~#@!$]/g, (mark) => (mark === "@" ? "@\u200b" : `\\${mark}`));

function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const pad = fence.length > 1 ? " " : "";
  return `${fence}${pad}${text.replace(/\p{Cc}/gu, " ").replaceAll("|", "\\|")}${pad}${fence}`;
}

const markdownTable = (header: string[], rows: string[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function ruleChange({ table, before, after }: RuleChange, decision: string | undefined): string {
  const side = (rules?: number[]): string =>
    !rules ? "not run" : rules.length === 0 ? "no rule" : rulesInWords(rules);
  return `${table === decision ? "" : `${oneLine(table)}: `}${side(before) === side(after) ? side(after) : `${side(before)} → ${side(after)}`}`;
}

function regionOf({ kind, service, where, renamed, throughout }: Change): string {
  if (renamed) {
    const names = renamed.map(({ from, to }) => `${JSON.stringify(from)} is now ${JSON.stringify(to)}`);
    return `the input ${listed(names)}; callers who use the new name${names.length > 1 ? "s" : ""} get the same answers`;
  }
  if (kind !== "changed") return `the ${service ? "service" : "decision"} is ${kind}`;
  if (!where) return "for this example, which a search found";
  if (where.length === 0) return throughout ? "for every input" : "computed in another way";
  return `${throughout ? "" : "among the inputs "}where ${whereInWords(where)}`;
}

const answersOf = (change: Change): string[] =>
  (["before", "after"] as const).map((side) =>
    change.fails?.includes(side) && change[side] === null ? "fails" : brief(change[side]),
  );

const exampleOf = ({ example, answers }: Change): string =>
  `${stringifyJson(example)}${answers ? `, where agents answer ${stringifyJson(answers)}` : ""}`;

function verdictOf({ equivalent, changes, upstream, decisions }: DiffResult): string {
  if (equivalent)
    return `No change${upstream.length > 0 ? " in the end" : ""}: ${
      decisions.length > 0
        ? listed(
            decisions.map((name) => JSON.stringify(name)),
            5,
          )
        : "the model"
    } will answer every input as before.`;
  if (equivalent === false && changes.length === 0) return "Answers change on the rows below.";
  if (equivalent === null) return "Not proved: no difference was found, but there may be one.";
  const named = (all: Change[]): string => listed([...new Set(all.map(({ decision }) => JSON.stringify(decision)))], 5);
  return `${counted(changes.length, "change")} in ${named(changes)}${upstream.length > 0 ? `, by way of ${named(upstream)}` : ""}.`;
}

/** A diff as `ruling diff` prints it, as text or as Markdown. */
export function formatDiff(result: DiffResult, { markdown, most = 10 }: ReportOptions = {}): string {
  const changes = groupBy([...result.upstream, ...result.changes], ({ decision }) => decision);
  const blocks = [
    ...new Set([
      ...result.upstream.map((each) => each.decision),
      ...result.decisions,
      ...result.changes.map((each) => each.decision),
      ...result.unproved.map((each) => each.decision),
    ]),
  ].flatMap((decision) => {
    const all = changes.get(decision) ?? [];
    const shown = all.slice(0, most);
    const rules = (change: Change): string =>
      change.rules.map((each) => ruleChange(each, change.rules.length === 1 ? decision : undefined)).join("; ");
    const notes = [
      ...(all.length > most
        ? [`and ${counted(all.length - most, "more change")} in ${JSON.stringify(decision)}; --all prints them`]
        : []),
      ...result.unproved
        .filter((each) => each.decision === decision)
        .map(({ message }) => `not proved for ${JSON.stringify(decision)}: ${message}`),
    ];
    if (markdown) {
      const rows = shown.map((change) => [
        escaped(regionOf(change).replace(/^where /, "")),
        ...answersOf(change).map(code),
        escaped(rules(change)),
        code(exampleOf(change)),
      ]);
      return [
        ...(rows.length > 0
          ? [`#### ${escaped(decision)}`, markdownTable(["Where", "Before", "After", "Rules", "Example"], rows)]
          : []),
        ...notes.map(escaped),
      ];
    }
    const lines = (change: Change): string[] => [
      `${oneLine(decision)}: ${answersOf(change).join(" → ")}${change.throughout ? "" : ", for example"}`,
      ...indented([
        regionOf(change),
        ...(change.rules.length > 0 ? [rules(change)] : []),
        `example: ${exampleOf(change)}`,
      ]),
    ];
    return [...shown.map((change) => lines(change).join("\n")), ...notes];
  });
  blocks.push(...assumptionsInWords(result.assumptions).map((block) => (markdown ? escaped(block) : block)));
  return (
    markdown
      ? ["### What this change does", `**${escaped(verdictOf(result))}**`, ...blocks]
      : [...blocks, verdictOf(result)]
  ).join("\n\n");
}

function figure(value: FeelNumber, signed = false): string {
  const [whole, places] = new Decimal128(value).toFixed().split(".");
  return `${signed && compareNumbers(value, 0) > 0 ? "+" : ""}${grouped(whole)}${places ? `.${places}` : ""}`;
}

/** A share that is not nothing or all never rounds to either. */
function share(part: number, whole: number): string {
  const percent = whole === 0 ? 0 : (100 * part) / whole;
  return percent > 0 && percent < 0.05
    ? "under 0.1%"
    : percent < 100 && percent >= 99.95
      ? "over 99.9%"
      : `${percent.toFixed(1)}%`;
}

function largestPercent({ largestPercent: percent, fromZero }: NumberChanges): string[] {
  const parts = [
    ...(percent === undefined
      ? []
      : [`largest change in percent ${figure(new Decimal128(percent).toSD(4, Decimal128.ROUND_UP), true)}%`]),
    ...(fromZero ? [`${figure(fromZero)} changed from 0`] : []),
  ];
  return parts.length > 0 ? [parts.join("; ")] : [];
}

function numberLines(numbers: NumberChanges): string[] {
  const { raised, lowered, totalBefore, totalAfter, least, greatest } = numbers;
  if (raised + lowered === 0) return [];
  const step = new Decimal128(totalAfter).minus(totalBefore);
  const percent =
    compareNumbers(totalBefore, 0) === 0
      ? ""
      : `, ${figure(step.times(100).dividedBy(new Decimal128(totalBefore).abs()).toSignificantDigits(3), true)}%`;
  const extremes = [
    ...(raised > 0 ? [`largest rise ${figure(greatest, true)}`] : []),
    ...(lowered > 0 ? [`largest fall ${figure(least)}`] : []),
  ];
  return [
    `${figure(raised)} higher, ${figure(lowered)} lower; mean change ${figure(step.dividedBy(raised + lowered).toSignificantDigits(6), true)}; ${extremes.join(", ")}`,
    ...largestPercent(numbers),
    `total ${figure(totalBefore)} → ${figure(totalAfter)} (${figure(step, true)}${percent})`,
  ];
}

function outputBlocks(
  { path, changed, transitions, partial, numbers }: OutputChanges,
  compared: number,
  { markdown, most = 10 }: ReportOptions,
): string[] {
  const moves = transitions.filter(({ before, after }) => !sameAnswer(before, after));
  // Among amounts that are nearly all different, the first few say nothing.
  const shown = numbers && (partial || moves[0].count === 1) && moves.length > most ? [] : moves.slice(0, most);
  const rest = changed - shown.reduce((total, { count }) => total + count, 0);
  const heading = `${oneLine(path.join("."))}: ${figure(changed)} changed (${share(changed, compared)})`;
  const notes = [
    ...(rest > 0 && shown.length > 0 ? [`and ${figure(rest)} in other ways`] : []),
    ...(numbers ? numberLines(numbers) : []),
  ];
  if (markdown) {
    const rows = shown.map(({ before, after, count }) => [code(brief(before)), code(brief(after)), figure(count)]);
    return [
      `#### ${escaped(heading)}`,
      ...(rows.length > 0 ? [markdownTable(["Before", "After", "Rows"], rows)] : []),
      ...notes.map(escaped),
    ];
  }
  const width = figure(shown[0]?.count ?? 0).length;
  return [
    [
      heading,
      ...indented([
        ...shown.map(
          ({ before, after, count }) => `${figure(count).padStart(width)}  ${brief(before)} → ${brief(after)}`,
        ),
        ...notes,
      ]),
    ].join("\n"),
  ];
}

/** A backtest as `ruling diff --rows` prints it. */
export function formatBacktest(result: BacktestResult, options: ReportOptions = {}): string {
  const { compared, changed, startedFailing, stoppedFailing, unanswered, unreadable, outputs, samples } = result;
  const verdict = [
    `${figure(changed)} of ${counted(compared, "row")} changed (${share(changed, compared)}).`,
    ...(startedFailing > 0 ? [`Only the new model fails on ${figure(startedFailing)} of them.`] : []),
    ...(stoppedFailing > 0 ? [`Only the old model fails on ${figure(stoppedFailing)} of them.`] : []),
    ...(unanswered > 0 ? [`${counted(unanswered, "more row")} needed an agent's answer and had none.`] : []),
    ...(unreadable > 0 ? [`${counted(unreadable, "more row")} could not be read.`] : []),
  ].join(" ");
  const blocks = outputs
    .filter((output) => output.changed > 0)
    .flatMap((output) => outputBlocks(output, compared, options));
  const rows = samples.map(({ id = "", inputs, fails = [], ...sides }) => {
    const [before, after] = [sides.before, sides.after] as Record<string, HostValue>[];
    const names = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
      (name) => !sameAnswer(entryOf(before, name), entryOf(after, name)),
    );
    const moves = names.map(
      (name) => `${oneLine(name)}: ${brief(entryOf(before, name))} → ${brief(entryOf(after, name))}`,
    );
    if (fails.length === 1) moves.push(fails[0] === "after" ? "now fails" : "no longer fails");
    return [oneLine(String(id)), moves.join("; "), stringifyJson(inputs)];
  });
  if (options.markdown) {
    const table = markdownTable(
      ["Row", "Change", "Inputs"],
      rows.map(([id, moves, inputs]) => [escaped(id), code(moves), code(inputs)]),
    );
    return [
      "### On real data",
      `**${verdict}**`,
      ...blocks,
      ...(rows.length > 0 ? ["#### Sample rows", table] : []),
    ].join("\n\n");
  }
  const lines = rows.flatMap(([id, moves, inputs]) => [`${id && `row ${id}: `}${moves}`, `  ${inputs}`]);
  return [...blocks, ...(rows.length > 0 ? [["Sample rows", ...indented(lines)].join("\n")] : []), verdict].join(
    "\n\n",
  );
}
