// Route decisions, explanations and test reports in words, for a person.
import { oneLine } from "../../diagnostics/index.ts";
import type {
  RouteDecision,
  RouteExplanation,
  RouterReport,
  Share,
  TrainedDecision,
  TrainedExplanation,
} from "../../router/index.ts";

/** Past this many routes a full table is too wide to read, and the commonest confusions are listed. */
const MAX_TABLE_ROUTES = 10;
const LISTED_CONFUSIONS = 15;

const shortLine = (text: string) => oneLine(text).replace(/(?<=^.{100}).+/u, "…");

function aligned(rows: (string | number)[][], isRight = (_column: number) => false): string {
  const cells = rows.map((row) => row.map((cell) => String(cell).replace(/\p{Cc}/gu, " ")));
  const widths = cells[0].map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  const pad = (cell: string, column: number) =>
    isRight(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

export function describeDecision(decision: RouteDecision | TrainedDecision): string {
  return aligned(Object.entries(decision));
}

export function describeExplanation(explanation: RouteExplanation | TrainedExplanation): string {
  const words = [
    "words",
    explanation.words.map(({ word, weight }) => `${shortLine(word)} +${weight}`).join(", ") || "none",
  ];
  return `${describeDecision(explanation.decision)}\n\n${aligned(
    "signals" in explanation ? assistantRows(explanation, words) : trainedRows(explanation, words),
  )}`;
}

function assistantRows({ language, signals, classifier, rules }: RouteExplanation, words: string[]): string[][] {
  const found = Object.entries(signals).filter(([, value]) => value && value !== "none");
  const likely = Object.entries(classifier.probabilities).filter(([, probability]) => probability >= 0.01);
  const guesses = likely.sort((a, b) => b[1] - a[1]).map((pair) => pair.join(" "));
  return [
    ["language", language],
    ["signals", found.map(([name, value]) => (value === true ? name : `${name} ${value}`)).join(", ") || "none"],
    ["classifier", `${guesses.join(", ")}; danger ${classifier.danger}`],
    words,
    ...rules.map(({ decision, rule, description = "" }, at) => [
      at === 0 ? "rules" : "",
      `${decision}, rule ${rule}: ${description}`,
    ]),
  ];
}

function trainedRows({ candidates, threshold }: TrainedExplanation, words: string[]): string[][] {
  const nearest = candidates.map(({ route, logOdds }) => `${route} ${logOdds.toFixed(2)}`);
  return [["log-odds", nearest.join(", ")], ["threshold", threshold.toFixed(2)], words];
}

type Report = Omit<RouterReport, "mistakes"> & { mistakes: (RouterReport["mistakes"][number] & { line: number })[] };

export function describeReport(report: Report, listed: number): string {
  const shares: [string, Share | undefined][] = [
    ["Accuracy", report.right],
    ["In scope", report.inScope],
    ["Out-of-scope recall", report.outOfScope],
    ["High risk passed as less", report.highPassedAsLess],
    ["Medium risk called high", report.mediumCalledHigh],
  ];
  const percent = (value: number) => `${(100 * value).toFixed(1)}%`;
  const figures = shares.flatMap(([name, share]) =>
    share?.of ? [[name, percent(share.count / share.of), `${share.count} of ${share.of}`]] : [],
  );
  const mistakes = report.mistakes
    .slice(0, listed)
    .map(({ line, expected, given, confidence, text }) => [
      line,
      expected,
      given,
      confidence.toFixed(2),
      shortLine(text),
    ]);
  return [
    aligned([...figures, ["Calibration error", percent(report.calibrationError), ""]], (column) => column === 1),
    confusionTable(report.confusion),
    mistakes.length > 0 &&
      `Worst mistakes, ${mistakes.length} of ${report.mistakes.length}\n${aligned([["line", "expected", "given", "confidence", "text"], ...mistakes])}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function confusionTable(confusion: RouterReport["confusion"]): string {
  const routes = [...new Set(confusion.flatMap(({ expected, given }) => [expected, given]))].sort();
  if (routes.length <= MAX_TABLE_ROUTES) {
    const count = (row: string, column: string) =>
      confusion.find(({ expected, given }) => expected === row && given === column)?.count ?? ".";
    const rows = routes.map((row) => [row, ...routes.map((column) => count(row, column))]);
    return `Confusion table\n${aligned([["expected \\ given", ...routes], ...rows], (column) => column > 0)}`;
  }
  const wrong = confusion.filter(({ expected, given }) => expected !== given);
  const rows = wrong.slice(0, LISTED_CONFUSIONS).map(({ expected, given, count }) => [expected, given, count]);
  const title = `Confusion table: the ${rows.length} commonest of ${wrong.length} confused pairs`;
  return `${title}\n${aligned([["expected", "given", "count"], ...rows], (column) => column === 2)}`;
}
