// Reads a caller's JSON, keeping every digit. A long list is parsed in pieces, and other callers are served in between.

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isRecord } from "../../feel/host/json.ts";
import { parseJson } from "../../index.ts";
import { ServiceError } from "../errors.ts";
import type { ServiceLimits } from "../settings.ts";

/** The bytes that are parsed at a time, in a few milliseconds. */
const PIECE = 2 ** 17;
/** Each takes 60 bytes or more, so that a body of nothing but `{}` would grow twentyfold. */
const MOST_CONTAINERS = 2_000_000;
const [QUOTE, BACKSLASH, COMMA, LIST, LIST_END, OBJECT, OBJECT_END] = Buffer.from('"\\,[]{}');

type Limits = Pick<ServiceLimits, "nesting" | "largeBody">;

/** Looks at the bytes for the limits, and for where to cut the long lists that lie in no other list. */
class Outline {
  /** For each long list, the places of its brackets, and of the commas between its pieces. */
  readonly lists: number[][] = [];
  private readonly bytes: Buffer;
  private readonly limits: Limits;
  private at = 0;
  private depth = 0;
  private containers = 0;
  private open: { depth: number; cuts: number[] } | undefined;

  constructor(bytes: Buffer, limits: Limits) {
    this.bytes = bytes;
    this.limits = limits;
  }

  /** False at the end. */
  advance(): boolean {
    const { bytes, limits } = this;
    let { at, depth, containers, open } = this;
    for (const end = Math.min(at + 8 * PIECE, bytes.length); at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      } else if (byte === COMMA) {
        if (open?.depth === depth && at - open.cuts.at(-1)! > PIECE) open.cuts.push(at);
      } else if (byte === LIST || byte === OBJECT) {
        containers++;
        if (++depth > limits.nesting) {
          const message = `the JSON is nested more than ${limits.nesting} levels deep`;
          throw new ServiceError("INVALID_JSON", message, { limit: limits.nesting });
        }
        if (byte === LIST) open ??= { depth, cuts: [at] };
      } else if ((byte === LIST_END || byte === OBJECT_END) && depth-- === open?.depth) {
        if (byte === LIST_END && open.cuts.length > 1) this.lists.push([...open.cuts, at]);
        open = undefined;
      }
    }
    const limit = Math.max(MOST_CONTAINERS, Math.floor(limits.largeBody / 32));
    if (containers > limit) {
      const message = `the JSON has more than ${limit.toLocaleString("en")} objects and lists`;
      throw new ServiceError("PAYLOAD_TOO_LARGE", message, { limit });
    }
    [this.at, this.depth, this.containers, this.open] = [at, depth, containers, open];
    return at < bytes.length;
  }
}

/** Undefined if the text is not valid. */
async function inPieces(bytes: Buffer, lists: number[][]): Promise<unknown> {
  const mark = randomUUID();
  const parsed: unknown[][] = [];
  let [outer, end] = ["", 0];
  for (const cuts of lists) {
    const items: unknown[] = [];
    for (let piece = 1; piece < cuts.length; piece++) {
      await nextTurn();
      const some = parseJson(`[${bytes.toString("utf8", cuts[piece - 1] + 1, cuts[piece])}]`) as unknown[];
      if (some.length === 0) return undefined;
      for (const item of some) items.push(item);
    }
    outer += `${bytes.toString("utf8", end, cuts[0])}["${mark}",${parsed.push(items) - 1}]`;
    end = cuts.at(-1)! + 1;
  }
  function filled(value: unknown): unknown {
    if (Array.isArray(value)) return value[0] === mark ? parsed[value[1]] : value;
    if (isRecord(value)) for (const key of Object.keys(value)) value[key] = filled(value[key]);
    return value;
  }
  return filled(parseJson(outer + bytes.toString("utf8", end)));
}

export async function readJson(given: Buffer, limits: Limits): Promise<unknown> {
  if (!isUtf8(given)) throw new ServiceError("INVALID_JSON", "the JSON is not UTF-8 text");
  // Windows tools write a byte-order mark.
  const bytes = given[0] === 0xef && given[1] === 0xbb && given[2] === 0xbf ? given.subarray(3) : given;
  if (bytes.length > Math.min(limits.nesting, PIECE)) {
    const outline = new Outline(bytes, limits);
    while (outline.advance()) await nextTurn();
    // A fault is found again in the whole text, so that its message gives the true place.
    const value = outline.lists.length > 0 && (await inPieces(bytes, outline.lists).catch(() => undefined));
    if (value) return value;
  }
  return parseJson(bytes.toString());
}
