// The model files of a process: stored at its start and, when watched, each time that they are saved.

import { resolve } from "node:path";
import type { RulingError } from "../../../diagnostics/index.ts";
import type { Skipped } from "../../../disk/find-models.ts";
import { needsSecondApprover } from "../../access/approval.ts";
import { asServiceError } from "../../errors.ts";
import { requireRedactionsFit } from "../../log/redaction.ts";
import type { Service } from "../../service.ts";
import { singleFlight } from "../../single-flight.ts";
import { asRulingError } from "../command-line.ts";
import { type DeployedFile, Deployer, type FileSettings, type Remembered } from "./deploy.ts";
import { filesAt, modelsBelow } from "./folders.ts";
import { PartialFileGuard, StillChanging } from "./partial-files.ts";
import { Rollout } from "./rollout.ts";
import { FileWatcher } from "./watch.ts";

/** An editor saves in several steps, so a reload waits this long after the last change. */
const SETTLE_MILLISECONDS = 100;
const RETRY_MILLISECONDS = 500;

/** What a changed file may do: go live, go live unless a second approver is required, or nothing. */
export type FileAuthority = "activate" | "propose" | "none";

export interface DeployOptions extends FileSettings {
  watch?: boolean;
  /** These are all the files of the start, so a path to redact that fits no model is refused before any of them goes live. */
  isComplete?: boolean;
  /** Hears once of each file in a folder that may be a model and is not deployed. By default the log does. */
  onSkipped?(skipped: Skipped): void;
}

export class ModelFiles {
  private readonly service: Service;
  private readonly authority: FileAuthority;
  private readonly rollout: Rollout;
  private readonly watches: (() => Promise<void>)[] = [];

  constructor(service: Service, authority: FileAuthority) {
    this.service = service;
    this.authority = authority;
    this.rollout = new Rollout(service);
  }

  /** If any file cannot be read, none goes live. */
  async deploy(paths: readonly string[], options: DeployOptions): Promise<DeployedFile[]> {
    const {
      watch,
      isComplete,
      onSkipped = (each) => this.service.log.warn(each, "a file was skipped"),
      ...settings
    } = options;
    const isReadOnly = this.authority === "none";
    const guard = new PartialFileGuard();
    const memory = new Map<string, Remembered>();
    const remembering = watch ? { memory, check: (file: string) => guard.remember(file) } : {};
    const deployer = new Deployer(this.service, settings, { isReadOnly, ...remembering });
    const skipped: Skipped[] = [];
    for (const path of paths) {
      for (const file of await filesAt(path, skipped)) await deployer.add(file);
      skipped.push(...(await modelsBelow(path)));
    }
    const told = new Set<string>();
    /** A file that was named or imported is deployed after all. */
    function tell(found: readonly Skipped[], { deployed }: Deployer): void {
      for (const { file } of deployed.values()) told.add(resolve(file));
      for (const each of found) {
        if (!told.has(resolve(each.file))) onSkipped(each);
        told.add(resolve(each.file));
      }
    }
    tell(skipped, deployer);
    const deployed = await this.putLive([...deployer.deployed.values()], isComplete);
    const again = () =>
      new Deployer(this.service, settings, { isReadOnly, memory, check: (file) => guard.check(file) });
    if (watch) this.watch(paths, deployed, again, tell);
    return deployed;
  }

  async close(): Promise<void> {
    await Promise.all(this.watches.map((stop) => stop()));
    await this.rollout.close();
  }

  private async putLive(files: DeployedFile[], isComplete = false): Promise<DeployedFile[]> {
    const { authority, service } = this;
    try {
      await requireRedactionsFit(service, { isComplete: isComplete && service.models.models.size > 0 });
      // A file with errors is passed over, so that mending it back to what it was is no change either.
      const sound = new Map(files.filter(({ errors }) => errors === 0).map(({ model, number }) => [model, number]));
      if (
        authority === "activate" ||
        (authority === "propose" && !(await needsSecondApprover(service.database.reader)))
      )
        await this.rollout.offer(sound);
    } catch (cause) {
      throw asRulingError(cause);
    }
    return files.map((each) => ({
      ...each,
      active: service.models.models.get(each.model)?.active?.number === each.number,
    }));
  }

  private watch(
    paths: readonly string[],
    deployed: readonly DeployedFile[],
    newDeployer: () => Deployer,
    tell: (skipped: readonly Skipped[], deployer: Deployer) => void,
  ): void {
    const { service } = this;
    const known = new Map(deployed.map(({ model, version }) => [model, version]));
    const faults = new Map<string, string>();
    const watcher = new FileWatcher(() => reloadIn(SETTLE_MILLISECONDS));
    let running = Promise.resolve();
    let timer: NodeJS.Timeout | undefined;
    let isStopped = false;

    function reloadIn(milliseconds: number): void {
      clearTimeout(timer);
      if (isStopped) return;
      timer = setTimeout(() => {
        running = reload();
      }, milliseconds);
    }

    function warn(file: string, cause: unknown): undefined {
      if (cause instanceof StillChanging) return void reloadIn(RETRY_MILLISECONDS);
      const { message } = asServiceError(cause);
      if (faults.get(file) !== message) service.log.warn({ file, cause: message }, "a file was not deployed");
      faults.set(file, message);
      // No further change to the file may come to set it off again.
      if ((cause as RulingError).code === "database-unavailable") reloadIn(RETRY_MILLISECONDS);
    }

    /** What is stored and has not been offered yet, as after an outage. */
    const unoffered = new Map<string, DeployedFile>();
    const reload = singleFlight(async () => {
      const deployer = newDeployer();
      const skipped: Skipped[] = [];
      for (const path of paths) {
        const found = (await filesAt(path, skipped).catch((error) => warn(path, error))) ?? [];
        watcher.addFiles(found);
        for (const file of found) {
          try {
            await deployer.add(file);
            faults.delete(file);
          } catch (error) {
            warn(file, error);
          }
        }
      }
      tell(skipped, deployer);
      watcher.addFiles([...skipped, ...deployer.deployed.values()].map(({ file }) => file));
      for (const [model, file] of deployer.deployed) unoffered.set(model, file);
      const files = await this.putLive([...unoffered.values()]).catch((error) => warn(paths.join(), error));
      if (files) unoffered.clear();
      for (const { model, version, file, errors, diagnostics } of files ?? []) {
        if (errors > 0 && known.get(model) !== version)
          service.log.warn({ file, diagnostics }, "a file has errors, so it was stored as a draft");
        known.set(model, version);
      }
    });

    watcher.addFiles(deployed.map(({ file }) => file));
    // A file may have been saved after the start read it, and before it was watched.
    reloadIn(SETTLE_MILLISECONDS);
    this.watches.push(async () => {
      isStopped = true;
      clearTimeout(timer);
      await running;
      watcher.close();
    });
  }
}
