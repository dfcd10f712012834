// The flags that `serve`, `mcp` and `keys` share.
import { type Command, Option } from "commander";
import type { Skipped } from "../disk/find-models.ts";
import type { ServiceOptions } from "../service/settings.ts";
import type { DeployOptions } from "../service/transports/files/files.ts";
import { type AgentFlags, addAgentOptions, agentOptions } from "./agent-options.ts";
import { positiveNumber, repeated } from "./flag-values.ts";
import { addModelOptions, type ModelFlags } from "./model-options.ts";

export interface ServiceFlags extends ModelFlags, AgentFlags {
  database: string;
  watch?: boolean;
  redact?: string[];
  logUnread?: boolean;
  timeZone?: string;
  retainDays?: number;
}

export function databaseOption(fallback = "ruling.db"): Option {
  return new Option("--database <path|url>", "a SQLite file, or a postgres:// URL")
    .env("RULING_DATABASE")
    .default(fallback);
}

export function addServiceOptions(command: Command): Command {
  command
    .option("--watch", "deploy the files again when they change")
    .option(
      "--redact <input>",
      "keep an input or field, such as Customer.email, out of the log; repeat for more",
      repeated,
    )
    .option("--log-unread", "log also the values of keys that a model neither declares nor reads")
    .option("--time-zone <zone>", "the zone of now() and today(), such as Europe/Berlin (default: UTC)")
    .option("--retain-days <days>", "delete evaluations after this many days (default: keep all)", positiveNumber());
  addModelOptions(addAgentOptions(command));
  const limit = command.options.find(({ long }) => long === "--limit")!;
  limit.description += "; or of the service: body, largeBody, nesting, rate, seconds, questions, record or answer";
  return command;
}

export async function serviceOptions(flags: ServiceFlags): Promise<ServiceOptions> {
  const { database, redact, logUnread, timeZone, retainDays, dialect, limit: limits } = flags;
  return { database, redact, logUnread, timeZone, retainDays, dialect, limits, ...(await agentOptions(flags)) };
}

export function fileSettings({ importRoot, modelEncoding }: ServiceFlags): DeployOptions {
  const onSkipped = ({ file, reason }: Skipped) => console.error(`skipped ${file}: ${reason}`);
  return { importRoot, encoding: modelEncoding, onSkipped };
}
