// The intent router: a trained one beside NLP.js on CLINC150, and the assistant's accuracy, start, growth and memory.
import { readFileSync } from "node:fs";
import { StemmerEn } from "@nlpjs/lang-en-min";
import { NeuralNetwork } from "@nlpjs/neural";
import { createRouter, loadRouter, testRouter, trainRouter } from "../../dist/router.js";
import { hasData, shared } from "../../test/outside-data.js";
import { readRequests } from "../../training/router/requests.js";
import { checked, figure, LINEAR, printTable, quick, race, ratio, runNode, seeded } from "../measure.js";
import { column, list, report, show } from "../report.js";

const results = [];
const readRows = (name) => readFileSync(shared("router", name), "utf8").trim().split("\n").map(JSON.parse);
const percentage = ({ count, of }) => `${((100 * count) / of).toFixed(1)}%`;
const percent = (part) => `${percentage(part)} (${part.count} of ${part.of})`;
const share = (rows, hit) => ({ count: rows.filter(hit).length, of: rows.length });

/** Gives the result and its seconds of processor time, since work this long cannot take turns with its peer. */
async function seconds(work) {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

/**
 * NLP.js's network on its stemmer, as its own classifier joins them. This is nearly twice as fast as `Nlp.process` or
 * `Nlp.classify`, which pass each text through several pipelines.
 */
function trainNlp(rows) {
  const stemmer = new StemmerEn();
  const features = (text) => {
    const stems = {};
    for (const stem of stemmer.tokenizeAndStem(text, true)) stems[stem] = 1;
    return stems;
  };
  const network = new NeuralNetwork();
  network.train(rows.map(({ text, route }) => ({ input: features(text), output: { [route]: 1 } })));
  function classify(text) {
    const scores = network.run(features(text));
    const best = { route: "oos", score: 0 };
    for (const route in scores) if (scores[route] > best.score) Object.assign(best, { route, score: scores[route] });
    return best;
  }
  return { network, classify };
}

async function clinc() {
  const [train, validation] = [readRows("clinc150/train.jsonl"), readRows("clinc150/val.jsonl")];
  const [trained, ownSeconds] = await seconds(() => trainRouter(train, { validation, fallback: "oos" }));
  const [nlp, peerSeconds] = await seconds(() => trainNlp(train));
  const saved = trained.save();
  const router = loadRouter(saved);

  // NLP.js too gets the threshold that suits this split best.
  const guesses = validation.map((row) => ({ row, ...nlp.classify(row.text) }));
  const rightAt = (threshold) =>
    new Set(
      column(
        guesses.filter(({ row, route, score }) => (score < threshold ? "oos" : route) === row.route),
        "row",
      ),
    );
  const [peerRight] = Array.from({ length: 100 }, (_, step) => rightAt(step / 100)).sort((a, b) => b.size - a.size);
  const peerShare = (outside) =>
    share(
      validation.filter(({ route }) => (route === "oos") === outside),
      (row) => peerRight.has(row),
    );
  const textFor = (call) => validation[(call * 37) % validation.length].text;
  const time = await race(
    {
      own: (call) => router.route({ text: textFor(call) }),
      peer: (call) => nlp.classify(textFor(call)),
    },
    { milliseconds: 200 },
  );

  const row = (name, { inScope, outOfScope }, more) => ({
    router: name,
    "in scope": percent(inScope),
    "out-of-scope recall": percent(outOfScope),
    ...more,
  });
  const tuned = testRouter(router, validation);
  const crossValidated = testRouter(trainRouter(train, { fallback: "oos" }), validation);
  const peer = { inScope: peerShare(false), outOfScope: peerShare(true) };
  const [speed, training] = [
    ratio(time.peer / time.own, { atLeast: 4 }),
    ratio(peerSeconds / ownSeconds, { atLeast: 5 }),
  ];
  const size = checked(saved.length / 1e6, { atMost: 5, unit: " MB" });
  const scores = ({ inScope, outOfScope }) => `${percentage(inScope)} and ${percentage(outOfScope)}`;
  results.push(
    [
      "Accuracy in scope",
      `${scores(tuned)}; ${scores(crossValidated)} with the threshold set by cross-validation. NLP.js 4: ${scores(peer)}`,
    ],
    ["Requests a second", `${show(speed)}; ${show(1e6 / time.own)}`, speed],
    ["Training", `${show(training)}; ${show(ownSeconds)} s`, training],
    ["The saved router", show(size), size],
  );
  printTable("CLINC150: trained on its training split, scored on its validation split", [
    row("Ruling, threshold set on this split", tuned, {
      "requests a second": 1e6 / time.own,
      "training, s": ownSeconds,
      "saved, MB": saved.length / 1e6,
    }),
    row("Ruling, threshold by cross-validation", crossValidated),
    row("NLP.js", peer, {
      "requests a second": 1e6 / time.peer,
      "training, s": peerSeconds,
      "saved, MB": JSON.stringify(nlp.network).length / 1e6,
    }),
    {
      router: "Ruling's lead",
      "requests a second": speed,
      "training, s": training,
    },
  ]);
}

function accuracy(sets) {
  const router = createRouter();
  const rows = Object.entries(sets).map(([set, requests]) => {
    const tested = testRouter(router, requests);
    const given =
      (route) =>
      ({ text, language }) =>
        router.route({ text, language }).route === route;
    return {
      set,
      "right routes": percent(tested.right),
      "others sent to hermes": percent(
        share(
          requests.filter(({ route }) => route !== "hermes"),
          given("hermes"),
        ),
      ),
      "cancels found": percent(
        share(
          requests.filter(({ route }) => route === "cancel"),
          given("cancel"),
        ),
      ),
      "high passed as less": percent(tested.highPassedAsLess),
      "medium called high": percent(tested.mediumCalledHigh),
      "calibration error": tested.calibrationError,
    };
  });
  printTable("The assistant's router with no agent, on model-labelled requests that it did not learn", [
    ...rows,
    {
      set: "target",
      "right routes": "93%",
      "others sent to hermes": "at most 2%",
      "cancels found": "95%",
      "high passed as less": "at most 4%",
      "medium called high": "at most 20%",
    },
  ]);
}

/** What is gained by handing the requests below a confidence to an agent or to the user. */
function handingOver(sets) {
  const router = createRouter();
  const rows = Object.entries(sets).flatMap(([set, requests]) => {
    const answers = requests.map(({ text, language, route }) => ({
      wanted: route,
      ...router.route({ text, language }),
    }));
    return [0, 0.7, 0.8, 0.9, 0.95].map((least) => {
      const isKept = ({ confidence, reason_code }) => reason_code !== "unsure" && confidence >= least;
      return {
        set,
        "handed over": least === 0 ? "the unsure" : `also below ${least}`,
        share: percent(share(answers, (answer) => !isKept(answer))),
        "right among the rest": percent(share(answers.filter(isKept), ({ route, wanted }) => route === wanted)),
      };
    });
  });
  printTable("The assistant's router: accuracy against the share that is handed over", rows);
}

async function cost() {
  const random = seeded(1);
  const router = createRouter();
  const requests = readRequests("held-out");
  const prose = requests
    .map(({ text }) => text)
    .join(". ")
    .repeat(5);
  // The router caches words, so the usual request is each of 13,000 in turn, mixed across languages and routes.
  const written = readRequests("requests");
  const mixed = written.map(({ text }) => ({ text, place: random() })).sort((a, b) => a.place - b.place);
  let next = 0;
  const unrepeated = () => mixed[next++ % mixed.length].text;
  const lengths = [320, 3_200, 32_000];
  for (const { text } of mixed.slice(quick ? -2_000 : 0)) router.route({ text });
  const times = await race({
    usual: () => router.route({ text: unrepeated() }),
    repeated: (call) => router.route({ text: requests[call % requests.length].text }),
    ...Object.fromEntries(lengths.map((length) => [length, () => router.route({ text: prose.slice(0, length) })])),
  });
  printTable("The assistant's router: time by length", [
    { text: "a usual request", µs: times.usual, "µs a character": "" },
    { text: "one whose words are all cached", µs: times.repeated, "µs a character": "" },
    ...lengths.map((length) => ({
      text: `${figure(length)} characters`,
      µs: times[length],
      "µs a character": times[length] / length,
    })),
  ]);

  const script = (more) => [
    "--input-type=module",
    "--eval",
    `import { createRouter } from ${JSON.stringify(new URL("../../dist/router.js", import.meta.url))};
     const router = createRouter(); router.route({ text: "open the browser" }); ${more}`,
  ];
  const start = await race(
    { empty: () => runNode(["--input-type=module", "--eval", ""]), ready: () => runNode(script("")) },
    { rounds: quick ? 30 : 80, milliseconds: 1 },
  );
  const peak = (work) => Number(runNode(script(`${work}; console.log(process.resourceUsage().maxRSS * 1024 / 1e6)`)));
  const reader = JSON.stringify(new URL("../../training/router/requests.js", import.meta.url));
  const fresh = {
    "empty Node, ms": start.empty / 1000,
    "first answer, ms": start.ready / 1000,
    ratio: ratio(start.ready / start.empty, { atMost: 4 }),
    "peak MB when ready": peak(""),
    "after 32,000 characters": peak(`router.route({ text: ${JSON.stringify(prose.slice(0, 32_000))} })`),
    "after 13,000 requests": peak(
      `const { readRequests } = await import(${reader});
       for (const { text } of readRequests("requests")) router.route({ text })`,
    ),
  };
  printTable("The assistant's router: a fresh process", [fresh]);

  const byLength = lengths.map((length) => times[length] / 1000);
  const growths = [1, 2].map((index) => ratio(byLength[index] / byLength[index - 1], LINEAR));
  const peaks = [fresh["after 32,000 characters"], fresh["after 13,000 requests"]];
  const memory = checked(Math.max(...peaks), { atMost: 100, unit: " MB" });
  results.push(
    ["A new process", `${show(fresh.ratio)} through the library; ${show(fresh["first answer, ms"])} ms`, fresh.ratio],
    ["A usual request", `${show(times.usual)} µs; ${list(byLength)} ms`, growths],
    ["Peak memory", show(memory), memory],
  );
}

await cost();
const sets = {
  "held-out": readRequests("held-out"),
  spoken: readRequests("spoken"),
  hard: readRequests("hard"),
  ...(hasData("router/assistant-dev.jsonl") && { development: readRows("assistant-dev.jsonl") }),
};
accuracy(sets);
handingOver(sets);
if (!hasData("router/clinc150")) console.log("\nCLINC150 is skipped: its files are missing; see CONTRIBUTING.md.");
else if (!quick) await clinc();
report(results);
