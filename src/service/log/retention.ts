// Deletes what the settings say is past its time.
import type { Database } from "../../store/database.ts";
import { DAY, deleteBefore, deleteExpired, eraseResults } from "../../store/retention.ts";
import type { ServiceOptions } from "../settings.ts";

export async function sweep(database: Database, options: ServiceOptions, signal: AbortSignal): Promise<void> {
  const { retainDays, redact } = options;
  await deleteExpired(database);
  // A BEST caller needs the true outputs, which may hold what the log leaves out. It has a day to read them.
  if (redact) await eraseResults(database, ["EvaluateDecision", "EvaluateBatch"], Date.now() - DAY, signal);
  if (retainDays === undefined) return;
  // Deleting reads the whole index of outcomes, so the line moves in steps: a hundredth of the period, or a day at most.
  const step = Math.ceil(DAY * Math.min(retainDays / 100, 1));
  await deleteBefore(database, Math.max(0, Math.floor((Date.now() - retainDays * DAY) / step) * step), signal);
}
