// Every feature through every interface, at the usual size and at ten times that, with the gaps ranked.
// The variable FEATURE, a regular expression, picks features by name.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { featuresAt } from "../interfaces/features.js";
import { transportsOf } from "../interfaces/transports.js";
import { printTable, quick } from "../measure.js";
import { reportGrid, show } from "../report.js";

const KEY = "the-key-of-the-benchmark";
const ruling = join(import.meta.dirname, "../../dist/ruling.cjs");
const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
const folder = mkdtempSync(join(tmpdir(), "ruling-bench-"));
const server = spawn(process.execPath, [ruling, ..."serve --port 0 --json --log-level warn".split(" ")], {
  cwd: folder,
  env: { ...env, RULING_ADMIN_KEY: KEY },
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => {
  server.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});
const [ready] = await once(createInterface(server.stdout), "line");
const { url } = JSON.parse(ready);
const transports = transportsOf(url, KEY);

/** Quick work gets many rounds, most work three, and what takes seconds only one, so that the suite stays short. */
const needsRound = (done, spent) => done === 0 || (!quick && (spent < 200 || (done < 3 && spent < 1000)));

/** The least milliseconds of some rounds, and the last result. `prepare` gives the work of a round, and is not timed. */
async function best(prepare) {
  let [time, result] = [Infinity, undefined];
  for (let round = 0, since = performance.now(); needsRound(round, performance.now() - since); round++) {
    const work = await prepare();
    const start = performance.now();
    result = await work();
    time = Math.min(time, performance.now() - start);
  }
  return { time, result };
}

function run(args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    env: { ...env, RULING_URL: url, RULING_KEY: KEY },
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  assert.ok(status < 2, stderr);
  return stdout;
}

/** For each interface that has the feature, what prepares a round. */
function waysOf({ library, command, service }) {
  const ways = {};
  if (library) ways.library = () => library;
  if (command)
    ways.CLI = () => {
      const args = [ruling, ...(typeof command === "function" ? command() : command)];
      return () => run(args);
    };
  for (const [name, transport] of service ? Object.entries(transports) : [])
    ways[name] = () => service().then((call) => () => transport(...call));
  return ways;
}

async function timesOf(feature, name) {
  const times = {};
  let expected;
  for (const [way, prepare] of Object.entries(waysOf(feature))) {
    const { time, result } = await best(prepare);
    const answer = feature.answer(way === "CLI" && result.startsWith("{") ? JSON.parse(result) : result);
    expected ??= answer;
    assert.notEqual(answer, undefined, `${name} through ${way}`);
    assert.deepEqual(answer, expected, `${name} through ${way}`);
    times[way] = time;
  }
  return times;
}

const floors = { library: 0, CLI: (await best(() => () => run(["-e", ""]))).time };
for (const [name, transport] of Object.entries(transports))
  floors[name] = (await best(() => () => transport("describe-key", {}))).time;

const [usual, large] = [await featuresAt(1, folder, transports.REST), await featuresAt(10, folder, transports.REST)];
const cells = (cell) => Object.fromEntries(Object.keys(floors).map((way) => [way, cell(way)]));
const rows = [{ feature: "doing nothing", ...cells((way) => (floors[way] ? show(floors[way]) : "")) }];
const gaps = [];
for (const name of Object.keys(usual).filter((each) => new RegExp(process.env.FEATURE ?? "").test(each))) {
  const [few, many] = [await timesOf(usual[name], name), await timesOf(large[name], name)];
  rows.push({ feature: name, ...cells((way) => (way in few ? `${show(few[way])}; ${show(many[way])}` : "")) });
  for (const way of Object.keys(few)) {
    const over = (times) => times[way] / (floors[way] + (times.library ?? times.REST));
    gaps.push({ name: `${name}, ${way}`, over: Math.max(over(few), over(many)) || 0, growth: many[way] / few[way] });
  }
}

reportGrid("Milliseconds at the usual size; at ten times that", rows);
const worst = (key) => gaps.toSorted((a, b) => b[key] - a[key]).slice(0, 10);
printTable(
  "The widest gaps, over the library's warm time plus the interface's for doing nothing",
  worst("over").map(({ name, over }) => ({ call: name, "times as long": over })),
);
printTable(
  "The fastest growth",
  worst("growth").map(({ name, growth }) => ({ call: name, "ten times the size takes, ×": growth })),
);
process.exit();
