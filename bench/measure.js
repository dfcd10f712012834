// Timing, seeded data and Markdown tables for the benchmark suites.
import { spawnSync } from "node:child_process";

/** A quick run, `--quick`, has fewer rounds and leaves out the longest measurements. */
export const quick = process.argv.includes("--quick");

/** Keeps results reachable, so that the compiler cannot drop the work that made them. */
export let sink;

/**
 * Microseconds a call for each contender, a function of the call's number. They take turns over several rounds and
 * each keeps its best, so that a busy moment on the machine favours none. An `async` function is awaited.
 */
export async function race(contenders, { rounds = 9, milliseconds = 40 } = {}) {
  const runners = Object.entries(contenders).map(([name, work]) => ({ name, work, calls: 1, best: Infinity }));
  for (let round = 0; round < (quick ? Math.ceil(rounds / 3) : rounds); round++) {
    for (const runner of runners) {
      let elapsed = await timeCalls(runner.work, runner.calls);
      while (elapsed < milliseconds / 2) {
        runner.calls *= 2;
        elapsed = await timeCalls(runner.work, runner.calls);
      }
      runner.best = Math.min(runner.best, (elapsed * 1000) / runner.calls);
    }
  }
  return Object.fromEntries(runners.map(({ name, best }) => [name, best]));
}

/** The name and time of the fastest among `names`. */
export function fastestOf(times, names) {
  const name = names.reduce((best, each) => (times[each] < times[best] ? each : best));
  return { name, time: times[name] };
}

async function timeCalls(work, calls) {
  const start = performance.now();
  if (work.constructor.name === "AsyncFunction") for (let call = 0; call < calls; call++) sink = await work(call);
  else callMany(work, calls);
  return performance.now() - start;
}

function callMany(work, calls) {
  for (let call = 0; call < calls; call++) sink = work(call);
}

/** Runs Node afresh and gives its output. Extra certificates are left out: loading them slows every start alike. */
export function runNode(args) {
  const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8", maxBuffer: 1 << 28 });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed:\n${stderr}`);
  return stdout;
}

/** A seeded source of numbers in [0, 1). */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export const geometricMean = (values) => Math.exp(values.reduce((sum, x) => sum + Math.log(x), 0) / values.length);

export const figure = (value, digits = 3) =>
  Number(value.toPrecision(digits)).toLocaleString("en", { maximumFractionDigits: 6 });

/** A number that knows whether it misses its target, and says so when it is printed. */
export function checked(value, { atLeast = 0, atMost = Infinity, unit = "" } = {}) {
  const missed = value < atLeast || value > atMost;
  return { unit, missed, valueOf: () => value, toString: () => `${figure(value)}${unit}${missed ? " (missed)" : ""}` };
}

export const ratio = (value, target) => checked(value, { ...target, unit: "×" });

/** The target for ten times the size. It leaves room for the processor's caches, which large inputs outgrow. */
export const LINEAR = { atMost: 15 };

export function printTable(title, rows) {
  const columns = Object.keys(rows[0]);
  const line = (cells) => `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;
  const body = rows.map((row) => line(columns.map((column) => row[column] ?? "")));
  console.log([`\n### ${title}\n`, line(columns), line(columns.map(() => "---")), ...body].join("\n"));
}
