// The workbench in Chromium: the weight of its first view, a keystroke's answer, and a very long table.
// With --features it also times each feature, which takes some minutes more.
import { chromium } from "playwright-core";
import { loadModel } from "../../dist/index.js";
import { createServer } from "../../dist/server.js";
import { checked, figure, printTable, quick } from "../measure.js";
import { column, list, report, show } from "../report.js";
import { generateTable } from "../tables/generate.js";
import { findChromium } from "../workbench/browsers.js";
import { quantile, timePause, tours, typeCells, typeNumbers } from "../workbench/features.js";
import { time, timedPage } from "../workbench/stopwatch.js";
import { fill, SIZES } from "../workbench/workloads.js";

const FRAME = 1000 / 60;
const KEYSTROKES = 36;
const CELLS = 8;
const ROUNDS = quick ? 1 : 3;
const KEY = "a-key-for-the-benchmark";

const executablePath = findChromium();
if (!executablePath) {
  console.log("\nThe workbench is not measured: it needs Chromium (source .ci/browsers).");
  process.exit();
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

const within = (value, atMost) => checked(value, { atMost });

async function withService(work) {
  const server = await createServer({ database: ":memory:", adminKey: KEY, logLevel: "silent" });
  try {
    const url = await server.listen({ port: 0 });
    return await work(url, (path) => `${url}${path}#key=${KEY}`);
  } finally {
    await server.close();
  }
}

async function deploy(url, size) {
  const { vdj } = generateTable(size, "UNIQUE");
  await fetch(`${url}/v1/models/t${size}`, { method: "PUT", headers: { "x-api-key": KEY }, body: JSON.stringify(vdj) });
  return loadModel(vdj);
}

async function weigh(view, address, shown, limit = Infinity) {
  const page = await timedPage(browser);
  await time(page, address, shown);
  await page.locator(".checks[aria-busy=true]").waitFor({ state: "detached" });
  await page.waitForLoadState("networkidle");
  const files = await page.evaluate(() =>
    [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
      .filter(({ name }) => !name.includes("/v1/"))
      .map(({ name, encodedBodySize }) => ({ name, encodedBodySize })),
  );
  await page.close();
  const kilobytes = (list) => list.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1000;
  return {
    view,
    "kB, gzipped, with fonts": within(kilobytes(files), limit),
    "of that, script": kilobytes(files.filter(({ name }) => name.endsWith(".js"))),
  };
}

/** From the key's event until the frame that holds the answer has been painted. */
async function timeKeystrokes(page, model) {
  const form = page.getByLabel("Try it");
  const inputs = { region: "R1", tier: "gold" };
  for (const [name, value] of Object.entries(inputs)) await form.getByLabel(name).fill(value);
  const price = (amount) => model.evaluate({ ...inputs, amount }).outputs.price;
  return bestRound(await typeNumbers(page, form.getByLabel("amount"), price, ROUNDS * KEYSTROKES));
}

/** The best round counts, as in every suite, so that a busy moment on the machine does not. */
function bestRound(times) {
  const length = times.length / ROUNDS;
  const rounds = Array.from({ length: ROUNDS }, (_, at) =>
    times.slice(at * length, (at + 1) * length).map(({ total }) => total),
  );
  return rounds.sort((a, b) => quantile(a, 0.95) - quantile(b, 0.95))[0];
}

/** Four rules further in each frame; then to the very end, where the last rule must show. */
async function timeScrolling(page, size) {
  const frames = await page.locator(".grid-scroller").evaluate(async (scroller) => {
    const times = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < 120; ) {
      scroller.scrollTop += 120;
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    scroller.scrollTop = scroller.scrollHeight;
    return times;
  });
  await page.locator(`[aria-rowindex="${size + 1}"]`).waitFor();
  return frames;
}

async function timeTargets(url, address) {
  const sizes = [100, 1000, 10_000];
  const models = await Promise.all(sizes.map((size) => deploy(url, size)));
  const views = [
    await weigh("the first view (at most 250)", address("/"), "tbody tr", 250),
    await weigh("a table", address("/models/t100/logic/price"), "[role=gridcell]"),
    await weigh("the graph in dmn-js", address("/models/t100"), ".djs-shape"),
  ];
  printTable("Workbench: what a view loads", views);

  const rows = [];
  for (const [at, size] of sizes.entries()) {
    const page = await timedPage(browser);
    const { total } = await time(page, address(`/models/t${size}/logic/price`), "[role=gridcell]");
    const times = await timeKeystrokes(page, models[at]);
    const typed = bestRound(await typeCells(page, ROUNDS * CELLS));
    const pauses = [];
    while (pauses.length < ROUNDS) pauses.push(await timePause(page, `8${pauses.length}`));
    const limit = size === 1000 ? 2 * FRAME : Infinity;
    rows.push({
      rules: size,
      "opens, ms": total,
      "keystroke to answer, median ms": within(quantile(times, 0.5), limit),
      "95th percentile": within(quantile(times, 0.95), limit),
      "keystroke in a cell, median ms": within(quantile(typed, 0.5), 2 * FRAME),
      "in a cell, 95th percentile": within(quantile(typed, 0.95), 2 * FRAME),
      "longest wait in a pause, ms": within(Math.min(...pauses), FRAME),
      "a frame while scrolling, median ms": quantile(await timeScrolling(page, size), 0.5),
    });
    await page.close();
  }
  printTable(`Workbench: tables (two frames are ${figure(2 * FRAME)} ms)`, rows);

  const [first, table, graph] = column(views, "kB, gzipped, with fonts");
  const [, usual, long] = rows;
  const delays = (row) => [row["keystroke to answer, median ms"], row["95th percentile"]];
  const inCell = [long["keystroke in a cell, median ms"], long["in a cell, 95th percentile"]];
  const wait = long["longest wait in a pause, ms"];
  const frame = long["a frame while scrolling, median ms"];
  report([
    ["The first view", `${show(first)} kB; a table ${show(table)} kB, and the graph ${show(graph)} kB`, first],
    [
      "A keystroke",
      `median and 95th percentile ${list(delays(usual))} ms; ${list(delays(long))} ms at 10,000 rules`,
      delays(usual),
    ],
    [
      "A key in a cell",
      `median and 95th percentile ${list(inCell)} ms; after a pause it may wait ${show(wait)} ms more`,
      [...inCell, wait],
    ],
    [
      "A table of 10,000",
      `opens in ${show(long["opens, ms"] / 1000)} s; a median frame of ${show(frame)} ms`,
      within(frame, 2 * FRAME),
    ],
  ]);
}

/** By feature: the time until its result is painted, and the part of that in which the page waited for the service. */
async function timeFeatures(url, address, size) {
  const workload = await fill(url, KEY, size);
  const times = new Map();
  for (const tour of Object.values(tours)) {
    const page = await timedPage(browser);
    for await (const [feature, taken] of tour(page, address, workload, size)) times.set(feature, taken);
    await page.close();
  }
  return times;
}

async function timeEachFeature() {
  const small = await withService((url, address) => timeFeatures(url, address, SIZES.small));
  const large = quick ? new Map() : await withService((url, address) => timeFeatures(url, address, SIZES.large));
  printTable(
    "Workbench: the workloads",
    Object.entries(SIZES).map(([workload, size]) => ({ workload, ...size })),
  );
  printTable(
    "Workbench: each feature, until its result is painted",
    [...small].map(([feature, { total, service }]) => ({
      feature,
      "small, ms": total,
      "small: in the service": service,
      "large, ms": large.get(feature)?.total,
      "large: in the service": large.get(feature)?.service,
    })),
  );
}

try {
  await withService(timeTargets);
  if (process.argv.includes("--features")) await timeEachFeature();
} finally {
  await browser.close();
}
