// Operations that find and read models by the names that other engines use.
import * as z from "zod";
import type { Decision } from "../../model/index.ts";
import { mayUse } from "../access/keyring.ts";
import { CALLERS, OWNERS } from "../access/permissions.ts";
import { type Claimant, Directory, eachAtOnce, LANE, supersedes } from "../definitions/directory.ts";
import { find, releasedVersions } from "../definitions/find.ts";
import type { Definition, Outline } from "../definitions/outline.ts";
import { ServiceError } from "../errors.ts";
import { mayReadImports } from "../models/imports.ts";
import { anyObject, hash, label, modelId, pageSize } from "../schemas.ts";
import type { Requirement } from "../threads/tasks/outline.ts";
import { anyVersion, someVersion } from "./models.ts";
import { query } from "./operation.ts";

export const definition = z.object({
  model: z.string(),
  number: z.int(),
  version: hash,
  active: z.boolean(),
  tenant: z.string().nullable(),
  series: z.int().describe("The part of its numeric keys that stands for the model."),
  deployment: anyObject<Definition["deployment"]>("The id, name, source, resource and time of its deployment."),
  outline: anyObject<Outline>("Its inputs, decisions, columns and services, without their logic."),
});

export const findDefinition = query({
  name: "find-definition",
  description:
    "Finds the active model that has a decision's id, or that a file's own id, name or path stands for. Where two claim it, both are named.",
  needs: CALLERS,
  only: "rest",
  route: { method: "GET", path: "/v1/definitions/find" },
  input: z.strictObject({
    by: z.enum(["decision", "id", "name", "path", "serial"]).describe("What the name is; a serial is a numeric key."),
    name: label(1000),
    tenant: label().optional(),
    project: label().optional().describe("The project that a path lies in."),
    model: modelId.optional().describe("Looks in this model alone."),
    number: z.int().optional().describe("The number of a version that is or was active."),
    ownVersion: label().optional().describe("The same, by the version that the file states."),
  }),
  output: z.object({
    definition,
    decision: z.int().optional().describe("The decision's position in the outline."),
  }),
  read: find,
});

export const listDefinitions = query({
  name: "list-definitions",
  description: "Lists the outlines of the active versions, in the order of their models' ids.",
  needs: CALLERS,
  only: "rest",
  route: { method: "GET", path: "/v1/definitions" },
  input: z.strictObject({
    decision: label(1000).optional().describe("Only the models whose active version has a decision with this id."),
    history: z.boolean().optional().describe("Adds the versions that were active before."),
    limit: pageSize.describe("Models in a page; 50 by default."),
    after: modelId.optional().describe("An earlier nextCursor."),
  }),
  output: z.object({
    definitions: z.array(
      definition.extend({
        superseded: z.array(z.string()).describe("Its decisions that another model has taken over."),
      }),
    ),
    nextCursor: z.string().optional(),
  }),
  async read({ decision, history, limit = 50, after = "" }, { service, key }) {
    const directory = Directory.of(service);
    await directory.refresh();
    const all =
      decision === undefined ? [...directory.claimants.values()] : directory.claiming("decision", decision, key);
    const models = all.filter(({ model, isActive }) => model > after && isActive && mayUse(key, model));
    const page = models.slice(0, limit).map((claimant) => ({ claimant, definitions: [] as object[] }));
    const isTaken = (own: Claimant, id: string): boolean =>
      directory.claiming("decision", id, key).some((other) => other.isActive && supersedes(other, own));
    await eachAtOnce(page, async ({ claimant, definitions }) => {
      const superseded = claimant.decisions.filter((id) => isTaken(claimant, id));
      for (const summary of history ? (await releasedVersions(service, claimant)).toReversed() : [claimant.summary])
        definitions.push({ ...(await directory.definitionOf(claimant, summary)), superseded });
    });
    const nextCursor = models.length > limit ? models[limit - 1].model : undefined;
    return { definitions: page.flatMap(({ definitions }) => definitions), nextCursor };
  },
});

export const exportDmn = query({
  name: "export-dmn",
  description: "Gives a version as DMN XML, whatever format it was deployed in.",
  needs: OWNERS,
  only: "rest",
  route: { method: "GET", path: "/v1/models/{id}/versions/{version}/dmn", id: "model" },
  input: z.strictObject({
    ...someVersion,
    logic: z.boolean().optional().describe("False leaves out the logic of decisions and knowledge models."),
  }),
  output: z.object({ xml: z.string() }),
  async read({ logic = true, ...input }, call) {
    const { bundle } = await anyVersion(input, call);
    const isAsItIs = logic && /^\s*</.test(bundle.source);
    return { xml: isAsItIs ? bundle.source : await call.service.workers.run(LANE, "asDmn", { bundle, logic }, call) };
  },
});

export const explainDecision = query({
  name: "explain-decision",
  description: "Tells what one decision requires and how it decides, as data and in words.",
  needs: OWNERS,
  only: "rest",
  route: { method: "GET", path: "/v1/models/{id}/versions/{version}/explain", id: "model" },
  input: z.strictObject({ ...someVersion, decision: label(1000).describe("A decision's name or id.") }),
  output: z.object({
    decision: anyObject<Decision>("The decision with its logic, as `readModel` gives it."),
    requires: z.array(anyObject<Requirement>("An input that it rests on, or another element that it requires.")),
    text: z.string(),
  }),
  async read({ decision, ...input }, call) {
    const { bundle } = await anyVersion(input, call);
    const task = { bundle, decision, withImports: mayReadImports(call.key, bundle) };
    const explained = await call.service.workers.run(LANE, "explainDecision", task, call);
    if (explained) return explained;
    const message = `${JSON.stringify(decision)} is imported, so explaining it needs a key that may read the imports too`;
    throw new ServiceError("FORBIDDEN", message);
  },
});
