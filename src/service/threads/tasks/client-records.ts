// Checks the records that a client has sent, and makes rows of them. Nothing in them is taken on trust but the answers.
import * as z from "zod";
import { pack, unpack } from "../../../agents/pack.ts";
import type { Part } from "../../../client/protocol.ts";
import { type ClientRecord, recordOf, redact } from "../../../client/records.ts";
import { readTape, type TapeEntry } from "../../../client/tape.ts";
import type { CompiledModel } from "../../../engine/index.ts";
import { isRecord } from "../../../feel/host/json.ts";
import { explain, RulingError } from "../../../index.ts";
import { idAt } from "../../../store/ids.ts";
import { type Origin, rowOf, type StoredRecord } from "../../log/records.ts";
import { dropUnread } from "../../log/unread.ts";
import type { Bundle } from "../../models/bundle.ts";
import { diagnostics, timeZone } from "../../schemas.ts";
import { limits, modelOf } from "./models.ts";

const LAST_TIME = Date.UTC(9999, 0);

const effect = z.union([
  z.strictObject({ value: z.unknown() }),
  z.strictObject({ code: z.string(), message: z.string() }),
]);

const rest = z.strictObject({
  decision: z.union([z.string(), z.array(z.string())]).optional(),
  service: z.string().optional(),
  timeZone: timeZone.optional(),
  diagnostics: diagnostics.optional(),
  effects: z.record(z.string(), z.array(effect)).optional(),
  redacted: z.array(z.string()).optional(),
  trace: z.array(z.unknown()).optional(),
});

const invalid = (fault: string) => new RulingError("invalid-record", fault);

function checked(model: CompiledModel, entry: TapeEntry, zone: string): ClientRecord {
  const [time, reference, more, inputs, outputs] = entry;
  if (!Number.isInteger(time) || time < 0 || time > LAST_TIME) throw invalid("it has no time");
  if (reference !== null && (typeof reference !== "string" || reference.length > 200))
    throw invalid("its reference is no short text");
  if (!isRecord(inputs) || !isRecord(outputs) || (more !== null && !rest.safeParse(unpack(more)).success))
    throw invalid("it does not have a record's shape");
  const record = recordOf(model, entry, zone);
  const wanted = model.program.request({ decision: record.decision, service: record.service }).outputs;
  const names = new Set(wanted.map(({ name }) => name));
  if (Object.keys(record.outputs).length !== names.size || Object.keys(record.outputs).some((name) => !names.has(name)))
    throw invalid("its outputs are not those of this version");
  if (record.trace === undefined) return record;
  if (!record.redacted) throw invalid("it has a trace, but is not redacted");
  // This throws for a trace that could not be shown.
  explain(record.trace);
  return record;
}

interface Task {
  bundle: Bundle;
  part: Part;
  origin: Origin;
  paths: readonly string[] | undefined;
  logUnread: boolean;
}

export async function clientRecords({ bundle, part, origin, paths, logUnread }: Task) {
  const model = modelOf(bundle);
  await model.hash();
  const rows: ReturnType<typeof rowOf>[] = [];
  const refused = new Map<string, number>();
  const now = Date.now();
  for (const entry of readTape(part)) {
    try {
      const record = checked(model, entry, part.timeZone);
      // The policy may be newer than what the client knew.
      if (paths) redact(model, record, paths);
      const { trace } = record;
      if (!logUnread) dropUnread(model, { outputs: {}, diagnostics: [], record, trace });
      const stored = (trace ? { ...record, trace: pack(trace) } : record) as StoredRecord;
      // An id from the future would escape retention. The record's own clock stays as it was.
      const id = idAt(Math.min(entry[0], now), rows.length);
      rows.push(rowOf(stored, { ...origin, id, reference: (entry[1] as string | null) ?? undefined }, limits.own));
    } catch (error) {
      const isOwn = error instanceof RulingError && /^(?:invalid-record|limit-exceeded)$/.test(error.code);
      const reason = isOwn ? error.message : "it does not fit this version";
      refused.set(reason, (refused.get(reason) ?? 0) + 1);
    }
  }
  return { rows, refused: [...refused] };
}
