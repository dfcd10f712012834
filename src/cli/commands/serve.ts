// `ruling serve`: runs the decision service until it is told to stop.
import { setFlagsFromString } from "node:v8";
import { type Command, InvalidArgumentError, Option } from "commander";
import { formatDiagnostic } from "../../diagnostics/index.ts";
import type { LogLevel, ServerOptions } from "../../service/index.ts";
import { applyConfiguration, configOption } from "../configuration.ts";
import { repeated } from "../flag-values.ts";
import { greeting, trial, workbenchLink } from "../greeting.ts";
import { examples } from "../output.ts";
import { withPositions } from "../positions.ts";
import {
  addServiceOptions,
  databaseOption,
  fileSettings,
  type ServiceFlags,
  serviceOptions,
} from "../service-options.ts";
import { addSignInOptions, oidcOptions, type SignInFlags } from "../sign-in-options.ts";
import { readTls, reloadOnHangUp, stopSignal, type TlsFlags } from "../signals.ts";

interface Flags extends ServiceFlags, SignInFlags, TlsFlags {
  port: number;
  host: string;
  corsOrigin?: string[];
  shutdownDelay?: number;
  behindProxy?: boolean;
  publicUrl?: string;
  secondApprover?: boolean;
  logLevel: LogLevel;
  json?: boolean;
}

function port(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 65535.");
}

function seconds(text: string): number {
  if (/^\d{1,3}(?:\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds below 1000.");
}

export function define(command: Command): void {
  const levels: LogLevel[] = ["debug", "info", "warn", "error", "silent"];
  command
    .description("run the decision service: REST, BEST and MCP, with versions and a decision log")
    .argument("[models...]", "files, or folders of models, to deploy under their names")
    .addOption(configOption())
    .addOption(new Option("-p, --port <number>", "0 picks a free one").env("PORT").default(8080).argParser(port))
    .option("--host <address>", "any but loopback needs TLS", "127.0.0.1")
    .addOption(databaseOption())
    .option("--tls-cert <file>", "a certificate in PEM; SIGHUP reads it again")
    .option("--tls-key <file>", "its private key")
    .option("--behind-proxy", "a proxy in front provides TLS; believe its X-Forwarded headers")
    .option("--public-url <url>", "the address that callers use, where their requests name another")
    .option("--cors-origin <origin>", "let this origin's pages call the service; repeat for more", repeated)
    .option("--shutdown-delay <seconds>", "when told to stop, fail /readyz but answer for this long", seconds)
    .option(
      "--second-approver",
      "from now on, a version goes live only by another person or key than the one that deployed it",
    )
    .addOption(new Option("--log-level <level>", "debug adds a line for each request").choices(levels).default("info"))
    .option("--json", "when ready, print { url, models, adminKey? } as one line of JSON");
  addSignInOptions(addServiceOptions(command))
    .addHelpText(
      "after",
      "\nEach flag has a variable too, such as RULING_LOG_LEVEL. A flag comes before its variable, and that before --config." +
        "\nRULING_ADMIN_KEY supplies a key with every permission. Without it, the first start makes one.",
    )
    .addHelpText(
      "after",
      examples("ruling serve examples/loan/loan.dmn --watch", "ruling serve --database postgres://localhost/ruling"),
    )
    .action(async (paths: string[]) => {
      const configured = await applyConfiguration(command);
      await run(paths.length > 0 ? paths : configured, command.opts());
    });
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const onStarted = reloadOnHangUp(flags);
  const { createServer } = await import("../../service/index.ts");
  const { checkAddress, isLoopback } = await import("../../service/transports/http/listen.ts");
  const { behindProxy, publicUrl, secondApprover, logLevel, shutdownDelay } = flags;
  const options: ServerOptions = {
    ...(await serviceOptions(flags)),
    ...{ behindProxy, publicUrl, secondApprover, logLevel, shutdownDelay },
    corsOrigins: flags.corsOrigin,
    oidc: oidcOptions(flags),
    tls: await readTls(flags),
    adminKey: process.env.RULING_ADMIN_KEY?.trim() || undefined,
  };
  await checkAddress(flags.port, flags.host, options);
  // By default, V8 lets each thread's heap grow to four times what is live before it collects the garbage.
  setFlagsFromString("--heap-growing-percent=50");
  const server = await createServer(options);
  onStarted(server);
  // On a terminal, the greeting tells what the first lines of the log would.
  if (process.stderr.isTTY && logLevel === "info") server.app.log.level = "warn";
  try {
    const models = await server.deployFiles(paths, { ...fileSettings(flags), watch: flags.watch, isComplete: true });
    const problems = models.flatMap(({ diagnostics }) => diagnostics).filter(({ severity }) => severity !== "note");
    for (const each of await withPositions(problems, flags)) console.error(formatDiagnostic(each));
    const stopped = stopSignal();
    const url = await server.listen(flags);
    // The key is made last, since it is shown only once, and a failure to start would lose it.
    const adminKey = await server.ensureAdminKey();
    if (flags.json) {
      const brief = models.map(({ model, version, number, active }) => ({ model, version, number, active }));
      console.log(JSON.stringify({ url, models: brief, adminKey }));
    } else {
      const isPrivate = process.stdout.isTTY || (isLoopback(flags.host) && !behindProxy);
      const key = adminKey ?? (options.adminKey ? "$RULING_ADMIN_KEY" : undefined);
      console.log(greeting(url, models, adminKey).join("\n"));
      console.log((await workbenchLink(server, publicUrl ?? url)).join("\n"));
      console.log((await trial(server, url, models, key, isPrivate)).join("\n"));
    }
    server.app.log.level = logLevel;
    await stopped;
    server.app.log.info("stopping; the requests under way will finish");
  } finally {
    await server.close();
  }
}
