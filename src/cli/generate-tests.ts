// `ruling test --generate`: writes a test file for a model.

import { existsSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { type ScalarTag, stringify } from "yaml";
import { groupBy } from "../analysis/groups.ts";
import { type GeneratedTests, generateTests } from "../analysis/index.ts";
import { rulesInWords } from "../analysis/phrases.ts";
import { counted, formatLocation, RulingError } from "../diagnostics/index.ts";
import { yamlLimitPassed } from "../formats/tests/yaml.ts";
import { Decimal, stringifyJson } from "../index.ts";
import { loadModelFile } from "../node.ts";
import { replaceFile } from "../rows/replace-file.ts";
import { type ModelFlags, modelOptions } from "./model-options.ts";
import { printJson, reportDiagnostics } from "./output.ts";
import { withPositions } from "./positions.ts";

const HEADER =
  "# Written by `ruling test --generate`. Each case expects what the model answered then: read them before you trust them.\n";

const decimals: ScalarTag = {
  identify: Decimal.isDecimal,
  default: true,
  tag: "tag:yaml.org,2002:float",
  resolve: Number,
  stringify: ({ value }) => String(value),
};

/** Tests that are there already may have been written or checked by hand, so only `--out` replaces them. */
function freeName(model: string, format: "yaml" | "json"): string {
  const names = [".test.", ".generated.test."].map((ending) => model.replace(/(?:\.dmn\.md|\.\w+)?$/, ending + format));
  const free = names.find((name) => !existsSync(name));
  if (free) return free;
  throw new RulingError(
    "usage",
    "the model has generated tests already",
    { file: names[1] },
    `to replace them, add --out ${names[1]}`,
  );
}

function reportUnfired({ unfired }: GeneratedTests): void {
  for (const group of groupBy(unfired, ({ location, reason }) => reason + formatLocation(location)).values()) {
    const [{ location, reason }] = group;
    const lead = reason === "unreachable" ? "no input can fire" : "no input was found for";
    console.error(`${lead} ${rulesInWords(group.map(({ rule }) => rule))} in ${formatLocation(location)}`);
  }
}

export async function writeTests(path: string, flags: ModelFlags & { out?: string; json?: boolean }): Promise<void> {
  const model = await loadModelFile(path, modelOptions(flags));
  let out = flags.out ?? freeName(path, "yaml");
  if (resolve(out) === resolve(path))
    throw new RulingError("usage", "the tests would overwrite the model", { file: out });
  const tests = generateTests(model);
  reportDiagnostics(
    await withPositions(
      model.diagnostics.filter(({ severity }) => severity === "error"),
      flags,
    ),
  );
  if (tests.cases.length === 0) {
    console.error(`no case could be made for ${path}, so nothing was written`);
    process.exitCode = 1;
    return;
  }
  const file = {
    model: relative(out === "-" ? "." : dirname(out), path).replaceAll(sep, "/"),
    now: tests.now,
    cases: tests.cases,
  };
  const isJson = /\.json$/i.test(out) || (out === "-" && flags.json);
  let text = isJson
    ? undefined
    : HEADER + stringify(file, { customTags: [decimals], aliasDuplicateObjects: false, lineWidth: 0 });
  if (text === undefined || yamlLimitPassed(text)) {
    // JSON is YAML too, so a name that was asked for can stay.
    text = `${stringifyJson(file, 2)}\n`;
    out = flags.out ?? freeName(path, "json");
  }
  if (out === "-") process.stdout.write(text);
  else await replaceFile(out, text);
  reportUnfired(tests);
  if (out === "-") return;
  if (flags.json) printJson({ file: out, cases: tests.cases.length, unfired: tests.unfired });
  else console.log(`${counted(tests.cases.length, "case")} written to ${out}`);
}
