// Verdict, the engine whose format VDJ is. It shows a decision more names than DMN does.
import type { Definitions } from "../model/index.ts";
import type { Dialect } from "./dialect.ts";
import { standard } from "./standard.ts";

/** In XML, a model's version and its conformance level are attributes in Verdict's namespace. */
export function isForVerdict({ sourceFormat, version, conformanceLevel, exporter }: Definitions): boolean {
  return sourceFormat === "vdj" || !!version || !!conformanceLevel || /^verdict\b/i.test(exporter ?? "");
}

// It has the standard's name, because a record knows its model by a hash that covers the name of the dialect.
export const verdict: Dialect = { ...standard, hasLooseNames: true, ordersGiveLists: true, columnsTakeNull: true };
