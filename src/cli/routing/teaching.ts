// `ruling route correct` and `ruling route deploy`, which teach a router in a file of corrections or on a service.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { parse } from "node:path";
import { counted, type Diagnostic, RulingError } from "../../diagnostics/index.ts";
import { readBytes } from "../../node.ts";
import { checkExamples, type Example, exampleKey, withCorrections } from "../../router/examples.ts";
import { replaceFile } from "../../rows/replace-file.ts";
import { printJson, reportDiagnostics } from "../output.ts";
import { connectionOf, type RemoteFlags } from "../remote-options.ts";
import { CORRECTIONS, type ExampleFlags, readExamples } from "./example-files.ts";

export interface CorrectFlags extends RemoteFlags {
  corrections?: string;
  id: string;
  newRoute?: boolean;
  json?: boolean;
}

export interface DeployFlags extends RemoteFlags, ExampleFlags {
  id?: string;
  fallback?: string;
  outOfScope?: number;
  json?: boolean;
}

interface RemoteRouter {
  id: string;
  routes: string[];
  examples: number;
  diagnostics?: Diagnostic[];
}

/** The service stops a training after a minute by default, and it may first wait for a thread. */
const TRAINING_MILLISECONDS = 5 * 60_000;

const post = (flags: RemoteFlags, id: string, step: string, body: object) =>
  connectionOf(flags).call<RemoteRouter>("POST", `/v1/routers/${encodeURIComponent(id)}/${step}`, {
    body,
    timeout: TRAINING_MILLISECONDS,
  });

function report(router: RemoteRouter, flags: { json?: boolean }, what: string): void {
  reportDiagnostics(router.diagnostics ?? [], flags);
  if (flags.json) printJson(router);
  else console.log(`${what} It answers at POST /v1/routers/${router.id}/route.`);
}

async function addToFile(file: string, correction: Example, { json }: CorrectFlags): Promise<void> {
  if (parse(file).ext.toLowerCase() !== ".jsonl")
    throw new RulingError(
      "usage",
      "corrections are written as JSON Lines",
      { file },
      "name a file that ends in .jsonl",
    );
  // The other lines stay as they are written, since they may hold more than a text and a route.
  const earlier = existsSync(file) ? (await readFile(file, "utf8")).split("\n") : [];
  const isBlank = (line: string) => line.trim() === "";
  const found = earlier.every(isBlank) ? undefined : await readExamples(file, CORRECTIONS, []);
  const { examples = [], lines = [], names: [text, route] = ["text", "route"] } = found ?? {};
  // The reader also takes a JSON array, in which a replaced line could take other corrections with it.
  if (
    earlier.filter((line) => /^\s*\{.*\}\s*$/s.test(line)).length < examples.length ||
    /^\s*\[/.test(earlier.join(""))
  )
    throw new RulingError("usage", "the file is not JSON Lines", { file }, "write one object on each line");
  const replaced = new Set(lines.filter((_, at) => exampleKey(examples[at].text) === exampleKey(correction.text)));
  const kept = earlier.filter((line, at) => !isBlank(line) && !replaced.has(at + 1));
  const added = JSON.stringify({ [text]: correction.text, [route]: correction.route });
  await replaceFile(file, `${[...kept, added].join("\n")}\n`);
  const rows = withCorrections([], [...examples, correction]);
  if (json) return printJson({ file, corrections: rows.length });
  console.log(`${file} holds ${counted(rows.length, "correction")}.`);
  console.log(
    `Give --corrections ${file} to \`ruling route train\`, or to \`ruling route\` for the assistant's router.`,
  );
}

export async function correct(text: string, route: string, flags: CorrectFlags): Promise<void> {
  const [correction] = checkExamples([{ text, route }], "correction");
  if (flags.corrections !== undefined) return addToFile(flags.corrections, correction, flags);
  if (!flags.url) {
    const hint = "give --corrections with a file, or --url with a service";
    throw new RulingError("usage", "there is nowhere to keep the correction", {}, hint);
  }
  // A slip in either name would otherwise make a new router, or a new route, out of one example.
  const { routers } = await connectionOf(flags).call<{ routers: RemoteRouter[] }>("GET", "/v1/routers");
  const { routes } = routers.find(({ id }) => id === flags.id) ?? {};
  if (!routes) {
    const hint = `it has ${routers.map(({ id }) => id).join(", ")}`;
    throw new RulingError("usage", `the service has no router ${JSON.stringify(flags.id)}`, {}, hint);
  }
  if (!routes.includes(route) && !flags.newRoute) {
    const hint = `its routes are ${routes.join(", ")}${flags.id === "assistant" ? "" : "; --new-route adds one"}`;
    throw new RulingError("usage", `${flags.id} has no route ${JSON.stringify(route)}`, {}, hint);
  }
  await post(flags, flags.id, "examples", { examples: [correction] });
  report(await post(flags, flags.id, "train", {}), flags, `Added the correction, and trained ${flags.id}.`);
}

export async function deploy(path: string, flags: DeployFlags): Promise<void> {
  const { fallback, outOfScope, id = parse(path).name } = flags;
  if (path === "-" && !flags.id) throw new RulingError("usage", "examples from standard input need --id");
  if (parse(path).ext.toLowerCase() === ".router") {
    if ((fallback ?? outOfScope) !== undefined)
      throw new RulingError("usage", "a saved router keeps the --fallback and --out-of-scope that it was trained with");
    const file = Buffer.from(await readBytes(path)).toString("base64");
    return report(await post(flags, id, "file", { file }), flags, `Uploaded ${id}.`);
  }
  const { examples } = await readExamples(path, flags, fallback === undefined ? [] : [fallback]);
  await post(flags, id, "examples", { examples: examples.map(({ text, route }) => ({ text, route })) });
  const router = await post(flags, id, "train", { fallback, outOfScope, replaceFile: true });
  report(router, flags, `Trained ${id} on ${counted(router.examples, "example")}.`);
}
