// `ruling keys`: makes, lists and revokes keys in the service's database, whether or not the service is running.
import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { RulingError } from "../../diagnostics/index.ts";
import { PERMISSIONS } from "../../service/access/permissions.ts";
import type { KeyInfo, RevokedKey } from "../../service/operations/keys.ts";
import { comesBeforeFile, configOption, readConfiguration } from "../configuration.ts";
import { commaList } from "../flag-values.ts";
import { examples, printJson } from "../output.ts";
import { databaseOption } from "../service-options.ts";

interface Flags {
  database: string;
  json?: boolean;
}

interface CreateFlags {
  permissions: string[];
  model?: string[];
  expires?: number;
}

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

function duration(text: string): number {
  const [, count, unit] = /^(\d+) ?([smhd])$/.exec(text) ?? [];
  if (!(Number(count) > 0)) throw new InvalidArgumentError("It must be a time such as 30m, 12h or 90d.");
  return Number(count) * SECONDS[unit];
}

function permissions(text: string): string[] {
  const names = text === "all" ? [...PERMISSIONS] : commaList(text);
  if (names.every((name) => (PERMISSIONS as readonly string[]).includes(name))) return names;
  throw new InvalidArgumentError(`The permissions are ${PERMISSIONS.join(", ")}; or give "all".`);
}

export function define(command: Command): void {
  const sub = (usage: string, description: string, options?: { isDefault: boolean }): Command =>
    command.command(usage, options).description(description).configureHelp({ showGlobalOptions: true });
  const shared = (): Flags => command.opts();
  const example = "ruling keys create checkout --permissions evaluate --model prices";
  command
    .description("make, list and revoke the service's keys")
    // These options are accepted both before and after a subcommand.
    .enablePositionalOptions(false)
    .addOption(databaseOption())
    .addOption(configOption())
    .hook("preAction", async () => {
      const { config } = command.opts<{ config?: string }>();
      if (!config || comesBeforeFile(command, "database")) return;
      const [database] = (await readConfiguration(config)).get("database")?.values ?? [];
      if (database) command.setOptionValue("database", database);
    })
    .option("--json", "print JSON")
    .addHelpText("after", examples(example, "ruling keys list"));

  sub("create <name>", "make a key, and print its secret once")
    .option("--permissions <list>", `any of ${PERMISSIONS.join(", ")}, with commas; or all`, permissions, ["evaluate"])
    .option("--model <id>", "for this model alone; repeat, or use commas, for more", commaList)
    .option("--expires <time>", "after a time such as 30m, 12h or 90d", duration)
    .addHelpText("after", examples(example))
    .action(async (name: string, flags: CreateFlags) => {
      const input = { name, permissions: flags.permissions, models: flags.model, expiresIn: flags.expires };
      const key = await call<KeyInfo & { secret: string }>("createNewKey", input, shared());
      if (shared().json) return printJson(key);
      console.error(`Made ${key.id}. Its secret is shown only this once.`);
      console.log(key.secret);
    });

  sub("list", "list the keys, without their secrets", { isDefault: true })
    .addHelpText("after", examples("ruling keys list --json"))
    .allowExcessArguments()
    .action(async (_, { args: [other] }: Command) => {
      if (other !== undefined)
        throw new RulingError("usage", `unknown command '${other}'`, {}, "the commands are create, list and revoke");
      const { keys } = await call<{ keys: KeyInfo[] }>("listAllKeys", {}, shared());
      if (shared().json) printJson({ keys });
      else if (keys.length === 0) console.error("There are no keys. Make one with `ruling keys create NAME`.");
      else printKeys(keys);
    });

  sub("revoke <id>", "revoke a key; a running service refuses it within a second")
    .addHelpText("after", examples("ruling keys revoke key_5f0c2a9e7b314d68"))
    .action(async (id: string) => {
      const key = await call<RevokedKey>("revokeOneKey", { id }, shared());
      if (shared().json) return printJson(key);
      console.log(`Revoked ${key.id} (${key.name}).`);
      for (const { model, number, at } of key.cancelled)
        console.log(`Cancelled version ${number} of ${model}, which it had scheduled for ${at}.`);
    });
}

async function call<Result>(
  name: "createNewKey" | "listAllKeys" | "revokeOneKey",
  input: object,
  { database }: Flags,
): Promise<Result> {
  // A mistyped path would create a new database, and the service would never accept a key that is stored there.
  if (!database.includes("://") && !existsSync(database)) {
    const hint = "name the service's database with --database; `ruling serve` makes one when it first starts";
    throw new RulingError("file-error", "there is no database here", { file: database }, hint);
  }
  const { performAsOperator } = await import("../../service/transports/command-line.ts");
  return performAsOperator(
    (await import("../../service/operations/keys.ts"))[name],
    input,
    database,
  ) as Promise<Result>;
}

function printKeys(keys: KeyInfo[]): void {
  const rows = keys.map(({ id, name, permissions, models, revokedAt, expiresAt }) => [
    id,
    name,
    permissions.join(","),
    models?.join(",") ?? "all",
    revokedAt ? `revoked ${revokedAt}` : expiresAt ? `expires ${expiresAt}` : "live",
  ]);
  const lines = [["ID", "NAME", "PERMISSIONS", "MODELS", "STATE"], ...rows];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  for (const line of lines)
    console.log(
      line
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    );
}
