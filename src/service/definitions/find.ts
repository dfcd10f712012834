// Finds the one version that another engine's caller means. A model that the key may not use is as good as none.
import { didYouMean, listed } from "../../diagnostics/index.ts";
import { everActive, listVersions, type VersionSummary } from "../../store/models.ts";
import { type Key, mayUse } from "../access/keyring.ts";
import { ServiceError, withHint } from "../errors.ts";
import { idOfName } from "../models/names.ts";
import type { Replica } from "../replica.ts";
import { type Claimant, Directory, SERIES_LENGTH, winnerOf } from "./directory.ts";
import { type Definition, SERIES_DIGITS } from "./outline.ts";

export interface Wanted {
  by: "decision" | "id" | "name" | "path" | "serial";
  name: string;
  tenant?: string;
  project?: string;
  model?: string;
  number?: number;
  ownVersion?: string;
}

/** `decision` is a position among the outline's decisions. */
export type Found = { definition: Definition; decision?: number };

interface Caller {
  service: Replica;
  key: Key;
}

const nouns = {
  decision: "decision with the id",
  id: "model with the id",
  name: "model with the name",
  path: "model for the key",
  serial: "decision with the key",
};

/** A key such as "eu/tax.json" in the project "shop" is the model "shop-eu-tax", or else "eu-tax", or else "tax". */
function idsOfPath(path: string, project = ""): string[] {
  const stem = path.replace(/\.json$/i, "");
  return [`${project}/${stem}`, stem, stem.slice(stem.lastIndexOf("/") + 1)].map(idOfName);
}

/** A tenant has its own definitions. The shared ones serve it only under a name that no tenant has taken. */
function ofTenant(claimants: Claimant[], tenant: string | undefined): Claimant[] {
  const isShared = claimants.every((each) => each.tenant === null);
  return isShared ? claimants : claimants.filter((each) => each.tenant === (tenant ?? null));
}

function claimantsOf(
  directory: Directory,
  { by, name, project, tenant }: Wanted,
  { service, key }: Caller,
): Claimant[] {
  const live = (claimants: Claimant[]) => claimants.filter(({ isActive }) => isActive);
  const claiming = by === "path" || by === "serial" ? [] : live(directory.claiming(by, name, key));
  if (claiming.length > 0 || by === "decision") return ofTenant(claiming, tenant);
  for (const id of by === "path" ? idsOfPath(name, project) : [name]) {
    const alike = live(directory.claiming("model", id.toLowerCase(), key));
    const exact = alike.filter(({ model }) => model === id);
    // A model of this very id is the one that is meant, also if it is retired, a draft, or not for this key.
    if (service.models.models.has(id)) return exact;
    if (alike.length > 0) return alike;
  }
  return [];
}

function ambiguous({ by, name }: Wanted, models: string[]): ServiceError {
  const message = `the models ${listed(models.map((each) => `"${each}"`))} each claim the ${by === "decision" ? "decision" : "name"} ${JSON.stringify(name)}`;
  return new ServiceError("AMBIGUOUS_DEFINITION", `${message}; change it in one of them, or retire one`, { models });
}

function missing(directory: Directory, { by, name, tenant, number, ownVersion }: Wanted, key: Key): ServiceError {
  const version = number ?? ownVersion;
  const namesOf = ({ decisions, summary, id, model }: Claimant): string[] =>
    by === "decision" ? decisions : [(by === "name" ? summary.name : by === "id" && id) || model];
  const visible = [...directory.claimants.values()].filter(({ model }) => mayUse(key, model));
  const same = visible.filter((each) => namesOf(each).includes(name));
  const draft = same.find(({ isActive }) => !isActive);
  const hint =
    by === "serial" || version !== undefined
      ? undefined
      : draft
        ? `the model "${draft.model}" has it, but no active version`
        : same.length > 0
          ? "it was deployed for another tenant"
          : didYouMean(name, visible.flatMap(namesOf));
  const where = `${tenant ? ` for the tenant ${JSON.stringify(tenant)}` : ""}${version ? ` in a version ${version}` : ""}`;
  return new ServiceError(
    "DEFINITION_NOT_FOUND",
    withHint(`there is no ${nouns[by]} ${JSON.stringify(name)}${where}`, hint),
  );
}

/** A claimant is replaced whenever its model changes, and with it what is kept here. */
const histories = new WeakMap<Claimant, VersionSummary[]>();

/** The versions that are or were active, newest first. */
export async function releasedVersions({ database }: Replica, claimant: Claimant): Promise<readonly VersionSummary[]> {
  const { model } = claimant;
  if (!histories.has(claimant)) {
    const released = await everActive(database.reader, model);
    const versions = await listVersions(database.reader, model);
    histories.set(
      claimant,
      versions.filter(({ number }) => released.has(number)),
    );
  }
  return histories.get(claimant)!;
}

/** The active version comes first, and then those that were active before. A draft is never among them. */
async function versionWhere(
  { service }: Caller,
  claimant: Claimant,
  { number, ownVersion }: Pick<Wanted, "number" | "ownVersion">,
): Promise<Definition | undefined> {
  async function among(summaries: readonly VersionSummary[]): Promise<Definition | undefined> {
    for (const summary of summaries) {
      if (number !== undefined && summary.number !== number) continue;
      const definition = await Directory.of(service).definitionOf(claimant, summary);
      if (ownVersion === undefined || definition.outline.version === ownVersion) return definition;
    }
    return undefined;
  }
  if (!claimant.isActive) return undefined;
  return (await among([claimant.summary])) ?? among(await releasedVersions(service, claimant));
}

async function bySerial(directory: Directory, wanted: Wanted, call: Caller): Promise<Found | undefined> {
  const [number, rest] = [wanted.name.slice(0, -SERIES_DIGITS), wanted.name.slice(-SERIES_DIGITS)].map(Number);
  const found: Found[] = [];
  for (const claimant of directory.claimants.values()) {
    const decision = rest - claimant.series - 1;
    if (!(decision >= 0 && decision < SERIES_LENGTH && mayUse(call.key, claimant.model))) continue;
    const definition = await versionWhere(call, claimant, { number });
    if (definition?.outline.decisions[decision]) found.push({ definition, decision });
  }
  if (found.length < 2) return found[0];
  throw ambiguous(
    wanted,
    found.map(({ definition }) => definition.model),
  );
}

async function lookUp(directory: Directory, wanted: Wanted, call: Caller): Promise<Found | undefined> {
  const { by, name, model, number, ownVersion } = wanted;
  if (by === "serial") return bySerial(directory, wanted, call);
  const claimants =
    model === undefined ? claimantsOf(directory, wanted, call) : [directory.claimants.get(model) ?? []].flat();
  if (claimants.length === 0) return undefined;
  const claimant = winnerOf(claimants);
  if (!claimant)
    throw ambiguous(
      wanted,
      claimants.map((each) => each.model),
    );
  const isActive = number === undefined && ownVersion === undefined;
  const definition = (isActive && claimant.definition) || (await versionWhere(call, claimant, wanted));
  if (!definition || by !== "decision") return definition && { definition };
  const decision = definition.outline.decisions.findIndex(({ id }) => id === name);
  return decision < 0 ? undefined : { definition, decision };
}

export async function find(wanted: Wanted, call: Caller): Promise<Found> {
  const { service, key } = call;
  const directory = Directory.of(service);
  if (!directory.isCurrent(wanted.by)) await directory.refresh(wanted.by);
  const found = await lookUp(directory, wanted, call);
  if (found) {
    const { model, version, active } = found.definition;
    if (!active || service.models.models.get(model)?.active?.hash === version) return found;
  }
  // Another replica may have just deployed it, or another version may have just gone live.
  await directory.refresh(wanted.by);
  return (await lookUp(directory, wanted, call)) ?? Promise.reject(missing(directory, wanted, key));
}
