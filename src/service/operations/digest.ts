// Tells whether two commands are the same, whatever the order of their keys and the format of their numbers.
import { createHash, type Hash, hash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Decimal } from "../../index.ts";

/** The characters that are written between turns of the event loop. */
const PIECE = 2 ** 17;

function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof Decimal) return String(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  let text = "";
  for (const key of Object.keys(value).sort()) text += `,${JSON.stringify(key)}:${canonical(value[key as never])}`;
  return `{${text.slice(1)}}`;
}

/** Only the lists among the data's own fields are long: a batch's inputs, or a chart's rows. */
export async function digestOf(schema: string, correlation: string, data: Record<string, unknown>): Promise<string> {
  let text = `[${JSON.stringify(schema)},${JSON.stringify(correlation)},{`;
  let long: Hash | undefined;
  for (const [at, key] of Object.keys(data).sort().entries()) {
    const value = data[key];
    text += `${at > 0 ? "," : ""}${JSON.stringify(key)}:${Array.isArray(value) ? "[" : canonical(value)}`;
    if (!Array.isArray(value)) continue;
    for (let index = 0; index < value.length; index++) {
      text += (index > 0 ? "," : "") + canonical(value[index]);
      if (text.length < PIECE) continue;
      long = (long ?? createHash("sha256")).update(text);
      text = await nextTurn("");
    }
    text += "]";
  }
  return long?.update(`${text}}]`).digest("base64url") ?? hash("sha256", `${text}}]`, "base64url");
}
