// The command with every subcommand in commands/, each loaded when it is asked for.
import { type Define, runProgram } from "./program.ts";

const modules = import.meta.glob<Define>(["./commands/*.ts", "!**/*.test.ts"], { import: "define" });
const nameOf = (path: string): string => path.slice("./commands/".length, -".ts".length);

await runProgram(new Map(Object.entries(modules).map(([path, load]) => [nameOf(path), load])));
