// `ruling schema`: prints the JSON Schema of a VDJ model or of a test file, with which editors complete and check them.
import { Argument, type Command } from "commander";
import test from "../../../assets/schemas/test.schema.json" with { type: "json" };
import vdj from "../../../assets/schemas/vdj.schema.json" with { type: "json" };
import { examples, printJson } from "../output.ts";

const schemas = { vdj, test };

export function define(command: Command): void {
  command
    .description("print the JSON Schema of VDJ models or of test files, for an editor")
    .addArgument(new Argument("[kind]", "the kind of file").choices(Object.keys(schemas)).default("vdj"))
    .option("--json", "changes nothing: the schema is JSON")
    .addHelpText("after", "\nFor the schemas of one model's inputs and outputs, see `ruling types --json`.")
    .addHelpText("after", examples("ruling schema vdj > vdj.schema.json", "ruling schema test > test.schema.json"))
    .action((kind: keyof typeof schemas) => printJson(schemas[kind]));
}
