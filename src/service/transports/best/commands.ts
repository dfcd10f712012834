// Accepts BEST commands. A command's id is claimed in the transaction that stores its effect, so none takes effect twice.

import * as z from "zod";
import { didYouMean } from "../../../diagnostics/index.ts";
import { isRecord } from "../../../feel/host/json.ts";
import { claimFinder } from "../../../store/commands.ts";
import { Conflict } from "../../../store/database.ts";
import { newId } from "../../../store/ids.ts";
import type { Key } from "../../access/keyring.ts";
import { ServiceError, withHint } from "../../errors.ts";
import type { Receipt } from "../../jobs/job.ts";
import { admit, requirePermission, requireSize, validate } from "../../operations/admit.ts";
import { commit } from "../../operations/commit.ts";
import { digestOf } from "../../operations/digest.ts";
import type { Command, Effect } from "../../operations/operation.ts";
import { anyObject, instant, label } from "../../schemas.ts";
import type { Service } from "../../service.ts";
import { readJson } from "../read-json.ts";
import { commands, pascalCase, pathOf } from "./documents.ts";

const MAX_ATTRIBUTES = 100;

const envelopeSchema = z.object({
  specversion: z.literal("1.0"),
  id: label(256),
  source: z.string().regex(/^[^\s<>"]{1,2000}$/, "expected a URI reference"),
  type: z.string().regex(/^[A-Z][a-zA-Z0-9]{0,199}$/, "expected a name in PascalCase"),
  datacontenttype: z.literal("application/json"),
  dataschema: z.string().regex(/^[a-z][a-z\d+.-]*:\S{1,2000}$/i, "expected an absolute URI"),
  time: instant,
  // In CloudEvents, null stands for an attribute that is not set.
  correlationid: label(256).nullish(),
  data: anyObject("The command's data."),
});

const byType = new Map(commands.map((operation) => [pascalCase(operation.name), operation]));

function operationOf({ type, dataschema }: z.infer<typeof envelopeSchema>): Command<unknown, unknown, unknown> {
  const operation = byType.get(type);
  if (!operation) {
    const hint = didYouMean(type, [...byType.keys()]) ?? "the command catalogue lists the types";
    throw new ServiceError("UNKNOWN_COMMAND_TYPE", withHint(`there is no command ${type}`, hint), { type });
  }
  if (!dataschema.endsWith(pathOf(operation))) {
    const message = `the dataschema of ${type} must end in ${pathOf(operation)}`;
    throw new ServiceError("DATASCHEMA_MISMATCH", message, { field: "dataschema" });
  }
  return operation;
}

export class Inbox {
  private readonly service: Service;
  private readonly findClaims: ReturnType<typeof claimFinder>;
  /** The commands under way here, so that a retry waits for its twin and does not repeat its work. */
  private readonly open = new Map<string, Promise<void>>();

  constructor(service: Service) {
    this.service = service;
    this.findClaims = claimFinder(service.database.reader);
  }

  /** Resolves once the command is stored. */
  async accept(key: Key, bytes: Buffer): Promise<{ id: string; correlationId: string }> {
    const { limits } = this.service;
    const body = await readJson(bytes, limits);
    if (isRecord(body) && Object.keys(body).length > MAX_ATTRIBUTES) {
      const message = `an envelope has at most ${MAX_ATTRIBUTES} attributes`;
      throw new ServiceError("INVALID_ENVELOPE", message, { limit: MAX_ATTRIBUTES });
    }
    const envelope = validate(envelopeSchema, body, "INVALID_ENVELOPE");
    const operation = operationOf(envelope);
    requirePermission(operation, key);
    requireSize(operation, bytes.length, limits);
    const { id, type, data } = envelope;
    const correlation = envelope.correlationid ?? id;
    const input = admit(operation, key, data);
    const digest = await digestOf(pathOf(operation), correlation, data);
    const receipt = { key_id: key.id, id, correlation, owns: null, type, hash: digest, accepted: newId() };

    const name = `${key.id} ${id}`;
    while (this.open.has(name)) await this.open.get(name)!.catch(() => {});
    const work = this.store(operation, input, key, receipt).finally(() => this.open.delete(name));
    this.open.set(name, work);
    await work;
    return { id, correlationId: correlation };
  }

  private async store(
    operation: Command<unknown, unknown, unknown>,
    input: unknown,
    key: Key,
    receipt: Receipt,
  ): Promise<void> {
    const call = { service: this.service, key, correlation: receipt.correlation };
    let effect: Effect<unknown, unknown> | undefined;
    for (let attempt = 1; ; attempt++) {
      const claim = await this.claim(receipt);
      if (!claim) return;
      try {
        effect ??= await operation.run(input, call);
        await commit(operation, effect, call, claim);
        return;
      } catch (error) {
        // Another replica has just taken the id or the correlation.
        if (error instanceof Conflict && attempt < 5) continue;
        // The state that refuses this command may be the work of its twin on another replica.
        if (error instanceof ServiceError && error.status === 409 && !(await this.claim(receipt))) return;
        throw error;
      }
    }
  }

  /** The receipt to store, or undefined if this very command is stored already. */
  private async claim(receipt: Receipt): Promise<Receipt | undefined> {
    const { key_id: key, id, correlation } = receipt;
    const claims = await this.findClaims(key, id, correlation);
    const twin = claims.find((claim) => claim.key_id === key && claim.id === id);
    if (twin?.hash === receipt.hash) return undefined;
    if (twin) {
      const message = `the id ${JSON.stringify(id)} was used for another command; send this one with a new id`;
      throw new ServiceError("COMMAND_ID_CONFLICT", message, { id });
    }
    const owner = claims.find(({ owns }) => owns === correlation);
    if (owner && owner.key_id !== key) {
      const message =
        "the correlation id belongs to another key; choose a new correlationid, or a new id if you sent none";
      throw new ServiceError("CORRELATION_NOT_OWNED", message, { field: "correlationid", correlationid: correlation });
    }
    return { ...receipt, owns: owner ? null : correlation };
  }
}
