// The files of a new project: a model, a job for GitHub Actions, and an editor's settings.
import { readFile } from "node:fs/promises";

export const STARTER_MODEL = "shipping.dmn.md";
export const WORKFLOW = ".github/workflows/rules.yml";

/** `--no` keeps npx to the project's own Ruling: without it, npx would fetch any package of that name. */
function workflow(models: string, project: string): string {
  const path = `'${models.replaceAll("'", "'\\''")}'`.replace(/^'([\w./-]+)'$/, "$1");
  const scalar = (text: string) => (/^[\w ./-]+$/.test(text) ? text : JSON.stringify(text));
  const commands = ["fmt --check", "check --github", "test --github", "verify --github"];
  const steps = commands.map(
    (command) =>
      `      - run: ${scalar(`npx --no -- ruling ${command} ${path}`)}\n        if: success() || failure()\n`,
  );
  return `name: Rules
on:
  push:
  pull_request:
permissions:
  contents: read
jobs:
  rules:
    runs-on: ubuntu-latest
${project === "." ? "" : `    defaults:\n      run:\n        working-directory: ${scalar(project)}\n`}    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
${steps.join("")}`;
}

function editorSettings(schemas: string): string {
  const settings = {
    "files.associations": { "*.vdj": "json" },
    "json.schemas": [
      { fileMatch: ["*.vdj"], url: `${schemas}/vdj.schema.json` },
      { fileMatch: ["*.test.json"], url: `${schemas}/test.schema.json` },
    ],
    "yaml.schemas": { [`${schemas}/test.schema.json`]: "*.test.yaml" },
  };
  return `${JSON.stringify(settings, undefined, 2)}\n`;
}

/** Paths with forward slashes. */
export interface Layout {
  /** From the repository's root to the folder of package.json. */
  project: string;
  /** From the folder of package.json to the models, and back. */
  models: string;
  back: string;
}

/** By their paths within the new folder. */
export async function starterFiles({ project, models, back }: Layout): Promise<Record<string, string>> {
  return {
    [STARTER_MODEL]: await readFile(new URL(`../assets/starter/${STARTER_MODEL}`, import.meta.url), "utf8"),
    [WORKFLOW]: workflow(models, project),
    ".vscode/settings.json": editorSettings(`${back}/node_modules/ruling/assets/schemas`),
  };
}
