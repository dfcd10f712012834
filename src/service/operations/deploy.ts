// Stores a model's source as an immutable version, named by its content.

import { hash as digest } from "node:crypto";
import * as z from "zod";
import { dialectNames } from "../../dialects/index.ts";
import { isMarkdown } from "../../formats/source.ts";
import { type Diagnostic, type DialectName, stringifyJson } from "../../index.ts";
import { clearErrors, findVersions, insertVersion } from "../../store/models.ts";
import { needsSecondApprover } from "../access/approval.ts";
import { asServiceError } from "../errors.ts";
import type { ServiceEvent } from "../events.ts";
import { requireRedactionsFit } from "../log/redaction.ts";
import type { Bundle } from "../models/bundle.ts";
import { pinImports } from "../models/imports.ts";
import type { VersionName } from "../models/registry.ts";
import { diagnostics, expectedVersion, modelId } from "../schemas.ts";
import { activate, lockModel, requireCurrent } from "./activation.ts";
import { authorOf } from "./keys.ts";
import { pin, showPin, showVersion, versionInfo } from "./models.ts";
import { type Call, command, type Effect } from "./operation.ts";

interface Deployment {
  model: string;
  source: string;
  expectedLatest?: VersionName;
  dialect?: DialectName;
  /** Present for a file: by model, the number of the version of each file that it imports. */
  files?: ReadonlyMap<string, number>;
}

const deployed = versionInfo.extend({
  model: z.string(),
  active: z.boolean(),
  created: z.boolean().describe("False if the model had this very version already, in which case nothing changed."),
  imports: z.array(pin),
  diagnostics,
});

export type Deployed = z.infer<typeof deployed>;

/** Sources are stored and given back as UTF-8, so a declaration of another encoding would be false. */
const asUtf8 = (source: string): string =>
  source
    .toWellFormed()
    .replace(/^\uFEFF/, "")
    .replace(/^(\s*<\?xml\s[^>]*encoding\s*=\s*["'])(?!utf-8["'])[\w.:-]+/i, "$1UTF-8");

/** With no imports and no dialect, this is the SHA-256 of the source itself. */
function bundleOf(source: string, imports: Bundle["imports"], dialect: DialectName | undefined): Bundle {
  const context =
    imports.length > 0 || dialect
      ? `\0${JSON.stringify([dialect, imports.map((each) => [each.key, each.model, each.version])])}`
      : "";
  return { hash: digest("sha256", source + context), source, imports, dialect };
}

export async function inspect({ model, source, dialect, files }: Deployment, call: Call) {
  const { workers, options } = call.service;
  const run = (bundle: Bundle) =>
    workers
      .run("(deployments)", "inspect", bundle, call)
      .catch((error) => Promise.reject(asServiceError(error, "INVALID_MODEL")));
  let bundle = bundleOf(asUtf8(source), [], dialect ?? options.dialect);
  const alone = await run(bundle);
  if (alone.wanted.length === 0) return { ...alone, bundle };
  const { imports, conflicts } = await pinImports(model, alone.wanted, call.service.models, call.key, files);
  bundle = bundleOf(bundle.source, imports, bundle.dialect);
  const linked = imports.length > 0 ? await run(bundle) : alone;
  const hinted = linked.diagnostics.map(
    (each): Diagnostic =>
      each.code === "missing-import" && !files ? { ...each, hint: "deploy it first, then this model again" } : each,
  );
  return { ...linked, bundle, diagnostics: [...conflicts, ...hinted], blocking: linked.blocking + conflicts.length };
}

/** A file is only stored here. Whether it goes live is decided once all the files are known. */
async function deploy(deployment: Deployment, call: Call): Promise<Effect<Deployed>> {
  const { model, expectedLatest } = deployment;
  const isFile = deployment.files !== undefined;
  const { key } = call;
  const { bundle, name, namespace, description, diagnostics, blocking } = await inspect(deployment, call);
  if (!isFile) await requireRedactionsFit(call.service, { arriving: bundle });
  const imports = bundle.imports.map(showPin);
  return {
    async transact(transaction) {
      const state = await lockModel(transaction, model);
      requireCurrent("latest", expectedLatest, state?.latest);
      const [existing] = await findVersions(transaction, model, bundle.hash);
      // An earlier release may have counted errors that no longer keep a version from going live.
      if (existing && existing.errors > 0 && blocking === 0) await clearErrors(transaction, existing);
      const version =
        (existing && { ...existing, errors: blocking && existing.errors }) ??
        (await insertVersion(transaction, {
          model,
          hash: bundle.hash,
          name,
          namespace,
          format: isMarkdown(bundle.source) ? "dmn.md" : /^\s*</.test(bundle.source) ? "dmn" : "vdj",
          dialect: bundle.dialect ?? null,
          errors: blocking,
          source: bundle.source,
          imports: JSON.stringify(imports),
          description: stringifyJson({ ...description, diagnostics }),
          time: Date.now(),
          key_id: key.id,
          key_name: key.name,
          correlation: call.correlation ?? null,
        }));
      const { number, errors } = version;
      const publish: ServiceEvent[] = [];
      let isActive = state?.active?.number === number;
      if (!isFile || !existing)
        publish.push({
          type: "ModelDeployed",
          data: { model, version: bundle.hash, number, errors, by: authorOf(key) },
        });
      const isFirst = !state && !isFile && errors === 0 && key.permissions.includes("activate");
      if (isFirst && !(await needsSecondApprover(transaction))) {
        publish.push(...(await activate(transaction, key, undefined, version)).publish!);
        isActive = true;
      }
      const result = { model, ...showVersion(version), active: isActive, created: !existing, imports, diagnostics };
      return { result: result as Deployed, publish };
    },
  };
}

export const deployModel = command({
  name: "deploy-model",
  description:
    "Stores DMN XML, VDJ or Markdown as an immutable version. A model's first version becomes active if the key may activate; later ones wait as drafts, as does one with load errors. Imports are pinned to the active versions of the stored models with their namespaces.",
  needs: ["deploy"],
  route: { method: "PUT", path: "/v1/models/{id}", id: "model", text: "source" },
  large: true,
  input: z.strictObject({
    model: modelId,
    source: z.string().describe("The model, as DMN XML, VDJ or Markdown."),
    expectedLatest: expectedVersion
      .optional()
      .describe('Refuse unless this version is the latest, or with "none" unless the model is new.'),
    dialect: z.enum(dialectNames).optional().describe("Overrides the model's own markers."),
  }),
  output: deployed,
  produces: ["ModelDeployed", "VersionActivated", "VersionStatusChanged"],
  run: deploy,
  created: ({ created }: Deployed) => created,
});
