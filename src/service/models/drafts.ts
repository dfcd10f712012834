// Turns what an author sends, a whole source or some edits of a stored version, into a deployment or a bundle.
import type { Diagnostic } from "../../diagnostics/index.ts";
import type { Edit } from "../../formats/edit/edit.ts";
import { ServiceError } from "../errors.ts";
import type { Bundle } from "./bundle.ts";
import { importable } from "./imports.ts";
import type { Version, VersionName } from "./registry.ts";
import { prepare, type Upload, type Uploader } from "./uploads.ts";

/** Drafts wait in a lane of their own, so that they hold up no check of a stored version. */
export const LANE = "(drafts)";

export interface Draft {
  model?: string;
  version?: VersionName;
  source?: string;
  edits?: Edit[];
}

/** The named version; else the active one; else the latest. */
export async function baseOf({ model, version }: Draft, { service: { models }, key }: Uploader): Promise<Version> {
  if (model === undefined) throw new ServiceError("INVALID_DATA", 'this needs the id of a stored model as "model"');
  const { active, latest } = await models.model(model, key);
  return models.version(model, version ?? (active ?? latest).number, key);
}

export async function uploadOf(draft: Draft, call: Uploader): Promise<Upload> {
  const { model = "(draft)", source, edits = [] } = draft;
  const edited = (source: string, format?: string) =>
    call.service.workers.run(LANE, "edit", { source, format, edits }, call);
  if (source !== undefined) {
    const result = edits.length > 0 ? await edited(source) : { source, diagnostics: [] };
    return { model, source: result.source, warnings: result.diagnostics };
  }
  const { summary, bundle } = await baseOf(draft, call);
  const { format } = summary;
  const result = edits.length > 0 ? await edited(bundle.source, format) : { source: bundle.source, diagnostics: [] };
  // A change of some rules must not bring in another version of a library.
  const pins = new Map([
    ...importable(call.service.models, call.key).map(
      ({ id, active, latest }) => [id, (active ?? latest).number] as const,
    ),
    ...bundle.imports.map((each) => [each.model, each.number] as const),
  ]);
  const fileName = format === "csv" && edits.length > 0 ? `${model}.csv` : undefined;
  return { model, source: result.source, dialect: bundle.dialect, fileName, pins, warnings: result.diagnostics };
}

/** Reads and links a draft as a deployment would, and stores nothing. `errors` would keep it from going live. */
export async function readDraft(
  draft: Draft,
  call: Uploader,
): Promise<{ bundle: Bundle; errors: number; diagnostics: Diagnostic[] }> {
  const read = (await prepare(await uploadOf(draft, call), call)).at(-1)!;
  return {
    bundle: read.bundle,
    errors: read.blocking,
    diagnostics: [...read.warnings, ...read.diagnostics],
  };
}
