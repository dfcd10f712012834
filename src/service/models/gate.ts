// Decides whether a version passes its tests, and so may go live.
import { hash } from "node:crypto";
import { stringifyJson } from "../../index.ts";
import { everActive, readModel, type VersionSummary } from "../../store/models.ts";
import type { Db } from "../../store/tables.ts";
import { type Key, mayUse } from "../access/keyring.ts";
import { ServiceError } from "../errors.ts";
import type { Replica } from "../replica.ts";
import { Restart } from "../restart.ts";
import type { TestResults } from "../threads/tasks/tests.ts";
import { failuresOf } from "./failures.ts";
import { findVersion, loadVersion, pinsOf } from "./registry.ts";
import { readSuite } from "./suite.ts";

const MAX_FAILURES_IN_MESSAGE = 3;
const MAX_FAILURES_IN_DETAILS = 100;

/** `failures` has a sentence for each cause that keeps the version from going live, also in the drafts that it imports. */
export type TestReport = TestResults & { failures: string[] };

/** A version with the tests that it is held to, as JSON. */
interface Subject {
  version: VersionSummary;
  suite: string;
  /** The model's active version, which a property reads as `old`. */
  active: VersionSummary | undefined;
  digest: string;
}

/** Undefined where there is nothing to run. Only Markdown can hold tests within the model. */
async function subjectOf(db: Db, version: VersionSummary): Promise<Subject | undefined> {
  const { filesOf, ...tests } = await readSuite(db, version.model, version.number);
  const hasTests = filesOf !== null || tests.cleanCheck || tests.cases.length + tests.properties.length > 0;
  if (!hasTests && version.format !== "dmn.md") return undefined;
  const suite = stringifyJson(tests);
  const active = (await readModel(db, version.model))?.active;
  const digest = hash("sha256", `${version.model}/${version.hash}/${(active ?? version).hash}/${suite}`);
  return { version, suite, active, digest };
}

/** A draft's rules would go live through its importer, so each imported draft must pass its own tests too. */
async function subjectsOf(db: Db, version: VersionSummary): Promise<Subject[]> {
  const subjects = [await subjectOf(db, version)];
  for (const { model, number } of pinsOf(version))
    if (!(await everActive(db, model)).has(number))
      subjects.push(await subjectOf(db, await findVersion(db, model, number)));
  return subjects.filter((each) => each !== undefined);
}

/**
 * Tests may take seconds, for which no lock can be held. So where the gate meets tests that it has not run, it rolls the
 * transaction back, runs them, and has the transaction start again. What is committed has thus passed the very tests that
 * the transaction saw, against the active version that it saw. One gate serves one call.
 */
export class Gate {
  private readonly call: { service: Replica; key: Key; isGone?(): boolean };
  private readonly results = new Map<string, TestResults>();

  constructor(call: Gate["call"]) {
    this.call = call;
  }

  /** The reports of these versions, in their order. It must be called within `Replica.transact`, or else within `restarting`. */
  async reports(db: Db, versions: readonly VersionSummary[]): Promise<TestReport[]> {
    const subjects: Subject[][] = [];
    for (const version of versions) subjects.push(await subjectsOf(db, version));
    const untested = new Map(subjects.flat().map((each) => [each.digest, each]));
    for (const digest of this.results.keys()) untested.delete(digest);
    if (untested.size > 0) throw await this.restartFor(db, [...untested.values()]);
    return versions.map((version, at) => {
      const own = subjects[at].find((each) => each.version === version);
      const failures = subjects[at].flatMap((each) => this.failuresIn(each, each === own));
      return { cases: [], properties: [], ...(own && this.results.get(own.digest)), failures };
    });
  }

  /** Throws unless the version passes. `outcome` says what follows if it does not. */
  async require(db: Db, version: VersionSummary, outcome = "so it cannot go live"): Promise<void> {
    const [{ failures }] = await this.reports(db, [version]);
    if (failures.length === 0) return;
    const { model, number } = version;
    if (!mayUse(this.call.key, model))
      throw new ServiceError("TESTS_FAILED", `a version of another model fails its tests, ${outcome}`);
    const more = failures.length - MAX_FAILURES_IN_MESSAGE;
    const causes = [...failures.slice(0, MAX_FAILURES_IN_MESSAGE), ...(more > 0 ? [`and ${more} more`] : [])];
    const message = `version ${number} of "${model}" fails its tests, ${outcome}: ${causes.join("; ")}`;
    const details = { model, version: version.hash, failures: failures.slice(0, MAX_FAILURES_IN_DETAILS) };
    throw new ServiceError("TESTS_FAILED", message, details);
  }

  /** A model's tests run only on its own versions, so they cannot vouch for `taker`, which would take its decisions over. */
  async requireUntested(db: Db, model: string, taker: string): Promise<void> {
    const active = (await readModel(db, model))?.active;
    const [report] = await this.reports(db, active ? [active] : []);
    if (!report || (report.cases.length + report.properties.length === 0 && !report.check)) return;
    const message = `${taker} would take decisions from the model "${model}", and so pass by its tests; deploy that model without them, before or with it`;
    throw new ServiceError("TESTS_FAILED", message, { model });
  }

  private failuresIn({ version: { model, number }, digest }: Subject, isOwn: boolean): string[] {
    const failures = failuresOf(this.results.get(digest)!);
    if (isOwn || failures.length === 0) return failures;
    const imported = `the imported version ${number} of "${model}"`;
    if (!mayUse(this.call.key, model)) return [`${imported} fails its own tests`];
    return failures.map((each) => `in ${imported}, ${each}`);
  }

  /** The sources are read here, since a version that the transaction has stored is gone once it is rolled back. */
  private async restartFor(db: Db, subjects: readonly Subject[]): Promise<Restart> {
    const bundleOf = async ({ model, number }: VersionSummary) => (await loadVersion(db, model, number)).version.bundle;
    const runs: (() => Promise<unknown>)[] = [];
    for (const { version, suite, active, digest } of subjects) {
      const task = { bundle: await bundleOf(version), old: active && (await bundleOf(active)), suite };
      runs.push(async () =>
        this.results.set(digest, await this.call.service.workers.run("(tests)", "runTests", task, this.call)),
      );
    }
    return new Restart(async () => {
      for (const run of runs) await run();
    });
  }
}
