// Runs the `ruling` command: loads the one subcommand that was asked for, and turns every failure into an exit code.
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { formatDiagnostic, RulingError } from "../diagnostics/index.ts";
import { examples, printJson } from "./output.ts";

export interface Subcommand {
  define(command: Command): void;
}

export type Loader = () => Subcommand | Promise<Subcommand>;

/** The commands that print while they work, and whose exit code is a verdict. */
const JUDGING = ["check", "test", "verify"];

export async function runProgram(commands: ReadonlyMap<string, Loader>): Promise<void> {
  const program = new Command("ruling")
    .description("Runs DMN decision models exactly and fast, and says why it answered.")
    .version(manifest.version)
    .enablePositionalOptions()
    .addHelpText("after", examples("ruling eval examples/loan/loan.dmn --input examples/loan/applicant.json"))
    .configureOutput({ outputError() {} })
    .exitOverride();

  process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    if (code !== "EPIPE") {
      console.error(formatDiagnostic(new RulingError("file-error", `cannot write the output: ${message}`).diagnostic));
      process.exit(2);
    }
    // A reader that stops early, such as `head`, is no failure, but must not turn an unfinished check into a pass.
    if (!JUDGING.includes(process.argv[2]) || process.argv.includes("--watch")) process.exit();
  });

  try {
    const asked = process.argv[2];
    for (const [name, load] of commands) {
      if (name === asked || !commands.has(asked)) (await load()).define(program.command(name));
    }
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError && /^commander\.(?:help|version)/.test(error.code)) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      const { diagnostic } = asRulingError(error);
      console.error(formatDiagnostic(diagnostic));
      if (process.argv.includes("--json")) printJson({ diagnostics: [diagnostic] });
      process.exitCode = 2;
    }
  }
}

function asRulingError(error: unknown): RulingError {
  if (error instanceof RulingError) return error;
  if (error instanceof CommanderError) {
    const [message, suggestion] = error.message.replace(/^error: /, "").split("\n(Did you mean ");
    return new RulingError("usage", message, {}, suggestion && `did you mean ${suggestion.slice(0, -1)}`);
  }
  if (!(error instanceof Error)) return new RulingError("internal-error", String(error));
  const { syscall, path, code } = error as NodeJS.ErrnoException;
  const isOfFile = syscall !== undefined && (path !== undefined || code === "EISDIR");
  return new RulingError(isOfFile ? "file-error" : "internal-error", error.message);
}
