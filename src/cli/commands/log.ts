// `ruling log`: searches, exports and erases the decision log of a running service.
import { createInterface } from "node:readline/promises";
import { setTimeout as delay } from "node:timers/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Connection, RemoteError } from "../../client/connection.ts";
import { counted, RulingError } from "../../diagnostics/index.ts";
import { stringifyJson } from "../../feel/host/json.ts";
import type { Replies } from "../../service/operations/catalogue.ts";
import { type ExportFlags, exportLog } from "../log-export.ts";
import { examples, printJson, printLine } from "../output.ts";
import { addRemoteOptions, connectionOf, type RemoteFlags } from "../remote-options.ts";

type Flags = RemoteFlags & { json?: boolean; [name: string]: string | boolean | undefined };
type Search = Record<string, string | boolean | undefined>;
type Erasure = Replies["erase-decisions"];

/** By the name of the parameter that each sets. */
const SEARCH_FLAGS = {
  reference: ["--reference <text>", "the caller's own key for the record"],
  input: ["--input <value>", "a value among the inputs, at any depth"],
  path: ["--path <path>", "where to look for the input, such as Applicant.email"],
  outcome: ["--outcome <value>", "a value among the outputs"],
  decision: ["--decision <name>", "where to look for the outcome"],
  anywhere: ["--anywhere <value>", "a value that is an input, an outcome or the reference"],
  model: ["--model <id>", "of this model"],
  version: ["--version <name>", "answered by this version: its hash, or with --model its number"],
  key: ["--key-id <id>", "asked by this key"],
  failed: ["--failed", "only the calls with an error"],
  from: ["--from <time>", "the earliest time, or the first day in UTC"],
  to: ["--to <time>", "the latest time, or the last day in UTC"],
  traceId: ["--trace-id <id>", "the trace id in the call's traceparent"],
  decisionId: ["--id <id>", "one evaluation"],
} as const;

const MAX_SHOWN = 100;

/** Otherwise the last would count, and an erasure would seem to have covered both. */
function onlyOnce(value: string, earlier: string | undefined): string {
  if (earlier === undefined) return value;
  throw new InvalidArgumentError("It may be given only once.");
}

const searchOf = (flags: Flags): Search =>
  Object.fromEntries(
    Object.entries(SEARCH_FLAGS).map(([name, [usage]]) => [name, flags[new Option(usage).attributeName()]]),
  );

const evaluationCount = (count: number): string => counted(count, "evaluation");

function clipped(values: object): string {
  const json = stringifyJson(values);
  return json.length > MAX_SHOWN ? `${json.slice(0, MAX_SHOWN).toWellFormed()}…` : json;
}

export function define(command: Command): void {
  command
    .description("search, export and erase a service's decision log")
    .addHelpText("after", examples("ruling log search --reference order-1017 --url http://127.0.0.1:8080"));
  function sub(name: string, description: string, ...lines: string[]): Command {
    const each = addRemoteOptions(command.command(name).description(description));
    for (const [usage, about] of Object.values(SEARCH_FLAGS))
      each.addOption(usage.includes("<") ? new Option(usage, about).argParser(onlyOnce) : new Option(usage, about));
    return each.addHelpText("after", examples(...lines));
  }

  sub("search", "list the newest evaluations that meet every flag, and count all", "ruling log search --input 23457")
    .option("--limit <count>", "how many to list, up to 1,000", "20")
    .option("--after <cursor>", "go on from an earlier search")
    .option("--json", "print JSON")
    .action(search);

  sub(
    "export",
    "write the evaluations in the order of their arrival",
    "ruling log export --cursor-file log.cursor >> log.jsonl",
    "ruling log export --model prices -o prices.csv",
  )
    .addOption(new Option("--format <name>", "by default that of the file, or jsonl").choices(["jsonl", "csv"]))
    .option("-o, --out <file>", "write to this file; without it, or with -, to standard output")
    .addOption(new Option("--after <cursor>", "only what has arrived since an earlier export").conflicts("cursorFile"))
    .option("--cursor-file <file>", "go on from the cursor in this file, and keep the new one there")
    .option("--json", "with --out, print the count and the cursor as JSON")
    .action(async (flags: Flags & ExportFlags) => {
      const out = flags.out === "-" ? undefined : flags.out;
      const result = await exportLog(connectionOf(flags), searchOf(flags), { ...flags, out });
      if (flags.json && out) printJson(result);
      else console.error(`Exported ${evaluationCount(result.exported)}. The cursor is ${result.cursor}.`);
    });

  sub("erase", "erase the evaluations that meet every flag, for good", "ruling log erase --input ada@example.com --yes")
    .option("--dry-run", "only count them")
    .option("--yes", "do not ask first")
    .option("--json", "print JSON")
    .action(erase);
}

async function search(flags: Flags): Promise<void> {
  const query = { ...searchOf(flags), limit: flags.limit, after: flags.after, count: true };
  const page = await connectionOf(flags).call<Replies["list-decisions"]>("GET", "/v1/evaluations", { query });
  if (flags.json) return printJson(page);
  for (const { id, time, model, number, reference, failed, trial, inputs, outputs } of page.evaluations) {
    const head = [time, id, `${model} v${number}`, reference, failed && "(failed)", trial && "(trial)"];
    printLine(`${head.filter(Boolean).join("  ")}\n  ${clipped(inputs)} → ${clipped(outputs)}`);
  }
  console.error(
    `Found ${evaluationCount(page.count!)}.${page.nextCursor ? ` For older ones, add --after ${page.nextCursor}` : ""}`,
  );
}

async function confirm(found: number): Promise<void> {
  if (!process.stdin.isTTY)
    throw new RulingError(
      "usage",
      `the search finds ${evaluationCount(found)}, and nothing was erased`,
      {},
      "add --yes to erase",
    );
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal.question(`Erase ${evaluationCount(found)} for good? [y/N] `).catch(() => "");
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new RulingError("usage", "nothing was erased");
}

/** Following the job, and not one long request, outlasts a proxy's time-out and the end of a replica. */
async function endOf(connection: Connection, job: string): Promise<Erasure> {
  for (; ; await delay(200)) {
    const { status, result, error } = await connection
      .call<Replies["get-job"]>("GET", `/v1/jobs/${job}`, { retries: 6 })
      .catch((cause: RemoteError) => {
        throw new RemoteError(
          cause.message,
          cause.isTransient,
          cause.refusal,
          `the service goes on erasing, as the job ${job}`,
        );
      });
    if (status === "succeeded") return result as Erasure;
    if (status === "failed") throw new RulingError("service-refused", `the erasure failed: ${error!.message}`);
  }
}

async function erase(flags: Flags): Promise<void> {
  const connection = connectionOf(flags);
  const send = (more: object) =>
    connection.call<Erasure | { job: string }>("POST", "/v1/evaluations/erase", {
      body: { ...searchOf(flags), ...more },
      headers: { prefer: "respond-async" },
      timeout: 240_000,
    });
  const counting = flags.dryRun || !flags.yes ? ((await send({ dryRun: true })) as Erasure) : undefined;
  if (flags.dryRun)
    return flags.json ? printJson(counting) : printLine(`This would erase ${evaluationCount(counting!.found)}.`);
  if (counting?.found) await confirm(counting.found);
  const reply = await send({ expected: counting?.found });
  const result = "job" in reply ? await endOf(connection, reply.job) : reply;
  if (flags.json) return printJson(result);
  printLine(`Erased ${evaluationCount(result.erased)}.`);
  if (result.overwritten === false)
    console.error("PostgreSQL keeps their bytes in its files until it reuses the space, or you run VACUUM FULL.");
}
