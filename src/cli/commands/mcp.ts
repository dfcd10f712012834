// `ruling mcp`: offers models as tools to the MCP client that started it.
import type { Command } from "commander";
import { type Diagnostic, formatDiagnostic } from "../../diagnostics/index.ts";
import { examples } from "../output.ts";
import { addServiceOptions, fileSettings, type ServiceFlags, serviceOptions } from "../service-options.ts";

export function define(command: Command): void {
  command
    .description("offer models as MCP tools, over standard input and output")
    .argument("[models...]", "files, or folders of DMN and VDJ files")
    // RULING_DATABASE is not read: a client that inherits it must not get the run of a service's data by accident.
    .option("--database <path|url>", "keep versions and the log in a SQLite file or PostgreSQL", ":memory:")
    .option("--json", "changes nothing: the protocol is JSON already");
  addServiceOptions(command).addHelpText("after", examples("ruling mcp examples/loan/loan.dmn --watch")).action(run);
}

async function run(paths: string[], flags: ServiceFlags): Promise<void> {
  const [{ Service }, { catalogue }, { deployFiles, watchFiles }, { serveOverStdio }] = await Promise.all([
    import("../../service/service.ts"),
    import("../../service/operations/catalogue.ts"),
    import("../../service/transports/files/deploy.ts"),
    import("../../service/transports/mcp/stdio.ts"),
  ]);
  // Standard output belongs to the protocol.
  const complain = (fields: object, msg: string): void => console.error(JSON.stringify({ ...fields, msg }));
  const service = await Service.open(await serviceOptions(flags), catalogue, {
    info() {},
    warn: complain,
    error: complain,
  });
  try {
    const models = await deployFiles(service, paths, fileSettings(flags));
    for (const { diagnostics } of models)
      for (const each of diagnostics)
        if (each.severity === "error") console.error(formatDiagnostic(each as Diagnostic));
    const stopWatching = flags.watch ? watchFiles(service, paths, models, fileSettings(flags)) : undefined;
    if (process.stdin.isTTY) console.error("This waits for an MCP client on standard input; Ctrl+C ends it.");
    await serveOverStdio(service);
    await stopWatching?.();
  } finally {
    await service.close();
  }
}
