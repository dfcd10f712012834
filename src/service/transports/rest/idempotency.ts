// The Idempotency-Key header: a call that is sent again gets the first call's result, and has no second effect.
import { parseJson } from "../../../index.ts";
import { readCommand } from "../../../store/commands.ts";
import { newId } from "../../../store/ids.ts";
import { findJob } from "../../../store/jobs.ts";
import type { Db } from "../../../store/tables.ts";
import { ServiceError } from "../../errors.ts";
import type { Outcome } from "../../operations/commit.ts";
import { digestOf } from "../../operations/digest.ts";
import { Receipts } from "../../operations/idempotency.ts";
import { type Call, type Command, pascalCase } from "../../operations/operation.ts";

/** A BEST command's id has no control character, so the two kinds of id never meet. */
const PREFIX = "\u0001";

/** The IETF's draft puts the key in quotes, and most clients do not. */
function keyIn(header: string): string {
  const key = header.replace(/^"(.*)"$/, "$1");
  if (/^[ -~]{1,255}$/.test(key)) return key;
  throw new ServiceError("INVALID_REQUEST", "an Idempotency-Key has 1 to 255 ASCII characters; a UUID will do");
}

export class IdempotentCalls {
  private readonly db: Db;
  private readonly receipts: Receipts;

  constructor(db: Db) {
    this.db = db;
    const message = "this Idempotency-Key was used for another request; send this one with a new key";
    this.receipts = new Receipts(db, () => new ServiceError("IDEMPOTENCY_KEY_REUSED", message));
  }

  async start(
    header: string,
    operation: Command<unknown, unknown, unknown>,
    input: unknown,
    call: Call,
  ): Promise<Outcome & { isReplay?: true }> {
    const [id, key, type] = [PREFIX + keyIn(header), call.key.id, pascalCase(operation.name)];
    const given = Object.entries(input as object).filter(([, value]) => value !== undefined);
    const hash = await digestOf(type, call.wantsPicture ? "picture" : "", Object.fromEntries(given));
    const receipt = { key_id: key, id, correlation: "", owns: null, type, hash, accepted: newId() };
    const outcome = await this.receipts.once(operation, input, call, receipt);
    if (outcome) return outcome;
    const job = operation.job && (await findJob(this.db, key, id));
    if (job) return { job, isReplay: true };
    const earlier = await readCommand(this.db, key, { id });
    if (earlier?.status !== "succeeded" || earlier.result === null)
      throw new ServiceError("IDEMPOTENCY_KEY_REUSED", "this Idempotency-Key is a day old, and its result is gone");
    const result = parseJson(earlier.result) as { id: string };
    if (!operation.secret) return { result, isReplay: true };
    const message = `this request has made ${result.id} already, whose secret is not kept; revoke it and make another`;
    throw new ServiceError("SECRET_ALREADY_SHOWN", message, { id: result.id });
  }
}
