// What `ruling serve` prints once it listens: its models, a way into the workbench, and a call to try.
import { readFile } from "node:fs/promises";
import { stringifyJson } from "../feel/host/json.ts";
import type { DeployedFile, RulingServer } from "../service/index.ts";

const TRIAL_SECONDS = 3600;
const WORKBENCH_HOURS = 8;

export function greeting(url: string, models: DeployedFile[], adminKey: string | undefined): string[] {
  const width = Math.max(...models.map(({ model }) => model.length));
  const listed = models.map(({ model, number, active, errors, file }) => {
    const state = active ? "active" : errors > 0 ? "a draft with errors" : "not the active one";
    return `  ${model.padEnd(width)}  version ${number}, ${state} (${file})`;
  });
  return [
    `Ruling is listening on ${url}`,
    "  REST /v1/openapi.json   BEST /.well-known/best   MCP /mcp",
    ...(listed.length > 0 ? ["", "Models:", ...listed] : []),
    ...(adminKey ? ["", "The administrator's key. Keep it; it is shown only this once:", `  ${adminKey}`] : []),
  ];
}

/** Only a terminal gets the link with a key: other output may be kept in a log. */
export async function workbenchLink(server: RulingServer, url: string): Promise<string[]> {
  const address = url.replace(/\/*$/, "/");
  if (!process.stdout.isTTY) return ["", `The workbench: ${address}`];
  const { PERMISSIONS: permissions } = await import("../service/access/permissions.ts");
  const { secret } = await server.createKey({ name: "workbench link", permissions, expiresIn: WORKBENCH_HOURS * 3600 });
  return [
    "",
    `Open the workbench (this link signs you in, for ${WORKBENCH_HOURS} hours):`,
    `  ${address}#key=${secret}`,
  ];
}

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The inputs of the first case in the model's test file: nobody knows sensible ones better than its author. */
async function testedInputs(file: string): Promise<unknown> {
  const path = file.replace(/(?:\.dmn\.md|\.\w+)$/i, ".test.yaml");
  try {
    const { readYaml } = await import("../formats/tests/yaml.ts");
    return (readYaml(await readFile(path, "utf8"), path).data as { cases: { inputs: unknown }[] }).cases[0].inputs;
  } catch {
    return undefined;
  }
}

/** Builds an example call to paste. With no key to show, it makes one that can do no more than this, for an hour. */
export async function trial(
  server: RulingServer,
  url: string,
  models: DeployedFile[],
  key: string | undefined,
  mayShowKey: boolean,
): Promise<string[]> {
  const chosen = models.find(({ active, isImport }) => active && !isImport);
  if (!chosen) {
    const call = `curl -X PUT ${url}/v1/models/loan -H "Authorization: Bearer ${key ?? "$RULING_KEY"}" --data-binary @loan.dmn`;
    return ["", "Deploy a model:", `  ${call}`, ""];
  }
  const { model, file, example } = chosen;
  const request = { name: "trial call", permissions: ["evaluate"] as const, models: [model], expiresIn: TRIAL_SECONDS };
  const made = !key && mayShowKey ? (await server.createKey(request)).secret : undefined;
  return [
    "",
    made ? "Try it (this key lasts an hour):" : key ? "Try it:" : "Try it, with a key from `ruling keys create`:",
    `  curl ${url}/v1/models/${encodeURIComponent(model)}/evaluate \\`,
    `    -H "Authorization: Bearer ${key ?? made ?? "$RULING_KEY"}" \\`,
    `    -d ${quoted(stringifyJson({ inputs: (await testedInputs(file)) ?? (await example()) }))}`,
    "",
  ];
}
