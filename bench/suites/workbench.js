// The workbench in Chromium: the weight of its first view, the time from a keystroke to its answer, and a very long table.
import { chromium } from "playwright-core";
import { loadModel } from "../../dist/index.js";
import { createServer } from "../../dist/server.js";
import { figure, printTable } from "../measure.js";
import { generateTable } from "../tables/generate.js";
import { findChromium } from "../workbench/chromium.js";

const FRAME = 1000 / 60;
const KEYSTROKES = 36;
const ROUNDS = 3;
const KEY = "a-key-for-the-benchmark";

const executablePath = findChromium();
if (!executablePath) {
  console.log("\nThe workbench is not measured: it needs Chromium (source .ci/chromium).");
  process.exit();
}

const server = await createServer({ database: ":memory:", adminKey: KEY, logLevel: "silent" });
const url = await server.listen({ port: 0 });
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

const within = (value, limit) => `${figure(value)}${value > limit ? " (missed)" : ""}`;
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

async function deploy(size) {
  const table = generateTable(size, "UNIQUE");
  const body = JSON.stringify(table.vdj);
  await fetch(`${url}/v1/models/t${size}`, { method: "PUT", headers: { "x-api-key": KEY }, body });
  return loadModel(table.vdj);
}

/** With an empty cache. */
async function visit(path, shown) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const start = performance.now();
  await page.goto(`${url}${path}#key=${KEY}`, { waitUntil: "commit" });
  await page.locator(shown).first().waitFor();
  return { page, milliseconds: performance.now() - start };
}

async function weigh(view, path, shown, limit = Infinity) {
  const { page } = await visit(path, shown);
  await page.locator(".checks[aria-busy=true]").waitFor({ state: "detached" });
  await page.waitForLoadState("networkidle");
  const bytes = await page.evaluate(() =>
    [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
      .filter(({ name }) => !name.includes("/v1/"))
      .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
  );
  await page.close();
  return { view, "kB, gzipped, with fonts": within(bytes / 1000, limit) };
}

/** From the key's event until the frame that holds the answer has been painted. */
async function timeKeystrokes(page, model) {
  const form = page.getByLabel("Try it");
  const inputs = { region: "R1", tier: "gold" };
  for (const [name, value] of Object.entries(inputs)) await form.getByLabel(name).fill(value);
  await form.getByLabel("amount").fill("1");
  await page.locator(".checks[aria-busy=false]").waitFor({ timeout: 120_000 });
  await page.evaluate(() =>
    addEventListener("keydown", ({ timeStamp }) => {
      window.painted = new Promise((resolve) => {
        const watch = () =>
          requestAnimationFrame(() => {
            const answer = document.querySelector(".answer .value, .answer .soft").textContent;
            if (answer !== window.expected) return watch();
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = () => resolve(performance.now() - timeStamp);
            port2.postMessage(null);
          });
        watch();
      });
    }),
  );
  const times = [];
  for (let text = "1"; times.length < ROUNDS * KEYSTROKES; ) {
    const key = times.length % 6 < 3 ? String((times.length * 7) % 10) : "Backspace";
    text = key === "Backspace" ? text.slice(0, -1) : text + key;
    const { price } = model.evaluate({ ...inputs, amount: Number(text) }).outputs;
    await page.evaluate((expected) => Object.assign(window, { expected }) && null, String(price));
    await page.keyboard.press(key);
    times.push(await page.evaluate(() => window.painted));
    await page.waitForTimeout(100);
  }
  // The best round counts, as in every suite, so that a busy moment on the machine does not.
  const rounds = Array.from({ length: ROUNDS }, (_, at) => times.slice(at * KEYSTROKES, (at + 1) * KEYSTROKES));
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
  await page.getByLabel(`Rule ${size}, price`).waitFor();
  return frames;
}

try {
  const sizes = [100, 1000, 10_000];
  const models = await Promise.all(sizes.map(deploy));
  printTable("Workbench: what a view loads", [
    await weigh("the first view (at most 250)", "/", "tbody tr", 250),
    await weigh("a table in the compact view", "/models/t1000/logic/price", ".rule-grid input"),
    await weigh("the graph in dmn-js", "/models/t100", ".djs-shape"),
  ]);

  const rows = [];
  for (const [at, size] of sizes.entries()) {
    const isCompact = size > 100;
    const { page, milliseconds } = await visit(`/models/t${size}/logic/price`, ".stage-table tbody td");
    const times = await timeKeystrokes(page, models[at]);
    const limit = size === 1000 ? 2 * FRAME : Infinity;
    rows.push({
      rules: size,
      view: isCompact ? "compact" : "dmn-js",
      "opens, ms": milliseconds,
      "keystroke to answer, median ms": within(quantile(times, 0.5), limit),
      "95th percentile": within(quantile(times, 0.95), limit),
      "a frame while scrolling, median ms": isCompact ? quantile(await timeScrolling(page, size), 0.5) : "",
    });
    await page.close();
  }
  printTable(`Workbench: tables (two frames are ${figure(2 * FRAME)} ms)`, rows);
} finally {
  await browser.close();
  await server.close();
}
