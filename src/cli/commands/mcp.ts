// `ruling mcp`: offers models as tools to the MCP client that started it.
import { type Command, InvalidArgumentError } from "commander";
import { formatDiagnostic } from "../../diagnostics/index.ts";
import type { Preferences } from "../../service/transports/mcp/caller.ts";
import { commaList } from "../flag-values.ts";
import { examples } from "../output.ts";
import { withPositions } from "../positions.ts";
import { addServiceOptions, fileSettings, type ServiceFlags, serviceOptions } from "../service-options.ts";

function replyLength(text: string): number {
  if (/^(?:0|[1-9]\d{3,})$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be 0, or a whole number of at least 1000.");
}

export function define(command: Command): void {
  command
    .description("offer models as MCP tools, over standard input and output")
    .argument("[models...]", "files, or folders of models")
    // RULING_DATABASE is not read: a client that inherits it must not get the run of a service's data by accident.
    .option("--database <path|url>", "keep versions and the log in a SQLite file or PostgreSQL", ":memory:")
    .option("--allow-changes", "let the client deploy, activate and roll back, and files change a service's database")
    .option(
      "--tools <names>",
      'list these tools in place of the usual few, with commas between them; "models" for each model\'s, or "all"',
      commaList,
    )
    .option("--max-reply <characters>", "cut longer replies, or with 0 none (default: 24000)", replyLength)
    .option("--json", "changes nothing: the protocol is JSON already");
  addServiceOptions(command).addHelpText("after", examples("ruling mcp examples/loan/loan.dmn --watch")).action(run);
}

async function run(paths: string[], flags: ServiceFlags & Preferences & { allowChanges?: boolean }): Promise<void> {
  const [{ Service }, { catalogue }, { ModelFiles }, { serveOverStdio }, { hasFlag }] = await Promise.all([
    import("../../service/service.ts"),
    import("../../service/operations/catalogue.ts"),
    import("../../service/transports/files/files.ts"),
    import("../../service/transports/mcp/stdio.ts"),
    import("../../store/flags.ts"),
  ]);
  // Standard output belongs to the protocol.
  const warn = (fields: object, msg: string): void => console.error(JSON.stringify({ ...fields, msg }));
  const service = await Service.open(await serviceOptions(flags), catalogue, {
    info() {},
    warn,
    error: warn,
  });
  let files: InstanceType<typeof ModelFiles> | undefined;
  try {
    const { allowChanges = false, watch } = flags;
    const isShared = await hasFlag(service.database.reader, "served");
    files = new ModelFiles(service, isShared && !allowChanges ? "none" : "propose");
    const models = await files.deploy(paths, { ...fileSettings(flags), watch, isComplete: true });
    const errors = models.flatMap(({ diagnostics }) => diagnostics).filter(({ severity }) => severity === "error");
    for (const each of await withPositions(errors, flags)) console.error(formatDiagnostic(each));
    if (process.stdin.isTTY) console.error("This waits for an MCP client on standard input; Ctrl+C ends it.");
    await serveOverStdio(service, allowChanges, { tools: flags.tools, maxReply: flags.maxReply });
  } finally {
    await files?.close();
    await service.close();
  }
}
