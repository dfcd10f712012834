// Runs a command at most once for an id of the caller's. The id is claimed in the transaction that stores the effect.
import { claimFinder } from "../../store/commands.ts";
import { Conflict } from "../../store/database.ts";
import type { Db } from "../../store/tables.ts";
import { ServiceError } from "../errors.ts";
import type { Receipt } from "../jobs/job.ts";
import { commit, type Outcome } from "./commit.ts";
import type { Call, Command, Effect } from "./operation.ts";

type AnyCommand = Command<unknown, unknown, unknown>;

export class Receipts {
  private readonly findClaims: ReturnType<typeof claimFinder>;
  private readonly reused: (id: string) => ServiceError;
  /** The commands under way here, so that a retry waits for the first attempt and does not repeat its work. */
  private readonly open = new Map<string, Promise<unknown>>();

  /** `reused` words the refusal of an id that stands for another command. */
  constructor(db: Db, reused: (id: string) => ServiceError) {
    this.findClaims = claimFinder(db);
    this.reused = reused;
  }

  /** Gives undefined if this very command is stored already. */
  async once(operation: AnyCommand, input: unknown, call: Call, receipt: Receipt): Promise<Outcome | undefined> {
    const name = `${receipt.key_id} ${receipt.id}`;
    while (this.open.has(name)) await this.open.get(name)!.catch(() => {});
    const work = this.store(operation, input, call, receipt).finally(() => this.open.delete(name));
    this.open.set(name, work);
    return work;
  }

  private async store(
    operation: AnyCommand,
    input: unknown,
    call: Call,
    receipt: Receipt,
  ): Promise<Outcome | undefined> {
    let effect: Effect<unknown, unknown> | undefined;
    for (let attempt = 1; ; attempt++) {
      const claim = await this.claim(receipt);
      if (!claim) return undefined;
      try {
        effect ??= await operation.run(input, call);
        return await commit(operation, effect, call, claim);
      } catch (error) {
        // Another replica has just taken the id or the correlation.
        if (error instanceof Conflict && attempt < 5) continue;
        // The state that refuses this command may be the work of the same command on another replica.
        if (error instanceof ServiceError && error.status < 500 && !(await this.claim(receipt))) return undefined;
        throw error;
      }
    }
  }

  /** The receipt to store, or undefined if this very command is stored already. */
  private async claim(receipt: Receipt): Promise<Receipt | undefined> {
    const { key_id: key, id, correlation } = receipt;
    const claims = await this.findClaims(key, id, correlation);
    const earlier = claims.find((claim) => claim.key_id === key && claim.id === id);
    if (earlier?.hash === receipt.hash) return undefined;
    if (earlier) throw this.reused(id);
    if (correlation === "") return receipt;
    const owner = claims.find(({ owns }) => owns === correlation);
    if (owner && owner.key_id !== key) {
      const message =
        "the correlation id belongs to another key; choose a new correlationid, or a new id if you sent none";
      throw new ServiceError("CORRELATION_NOT_OWNED", message, { field: "correlationid", correlationid: correlation });
    }
    return { ...receipt, owns: owner ? null : correlation };
  }
}
