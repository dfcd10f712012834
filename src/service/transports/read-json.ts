// Reads a caller's JSON, keeping every digit. A long body is parsed as a stream, so that other callers are served meanwhile.
import { isUtf8 } from "node:buffer";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { Decimal, parseJson } from "../../index.ts";
import { ServiceError } from "../errors.ts";
import type { ServiceLimits } from "../settings.ts";

/** The built-in parser is ten times as fast as the streaming one, and reads this much in a few milliseconds. */
const MAX_BYTES_AT_ONCE = 2 ** 20;
const CHUNK_BYTES = 2 ** 16;
/** A parsed object or list takes 60 bytes or more, so that a body of nothing but `{}` would grow twentyfold. */
const MAX_CONTAINERS = 2_000_000;
/** V8 takes seconds for each million keys whose names are new to it. The names that rows repeat cost little, and are free. */
const MAX_KEYS = 500_000;
const FREE_NAMES = 20_000;
const BYTE_ORDER_MARK = "\uFEFF";

type JsonLimits = Pick<ServiceLimits, "nesting" | "largeBody">;

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return /^[^eE]{1,15}$/.test(text) ? Number(text) : (parseJson(text) as number);
  }
}

/** Throws at a limit, and gives undefined for invalid JSON. */
async function parseStream(bytes: Buffer, { nesting, largeBody }: JsonLimits): Promise<unknown> {
  const limit = Math.max(MAX_CONTAINERS, Math.floor(largeBody / 32));
  const keyLimit = Math.max(MAX_KEYS, Math.floor(largeBody / 128));
  const names = new Set<unknown>();
  const tokenizer = new ExactTokenizer({ stringBufferSize: CHUNK_BYTES });
  const parser = new TokenParser();
  let [depth, containers, keys] = [0, 0, 0];
  let previous: unknown;
  let result: unknown;
  parser.onValue = ({ value }) => {
    if (depth === 0) result = value;
  };
  tokenizer.onToken = (token) => {
    if (token.token === TokenType.RIGHT_BRACE || token.token === TokenType.RIGHT_BRACKET) depth--;
    else if (token.token === TokenType.LEFT_BRACE || token.token === TokenType.LEFT_BRACKET) {
      if (++depth > nesting)
        throw new ServiceError("INVALID_JSON", `the JSON is nested more than ${nesting} levels deep`, {
          limit: nesting,
        });
      if (++containers > limit) {
        const message = `the JSON has more than ${limit.toLocaleString("en")} objects and lists`;
        throw new ServiceError("PAYLOAD_TOO_LARGE", message, { limit });
      }
    } else if (token.token === TokenType.COLON && !names.has(previous)) {
      if (names.size < FREE_NAMES) names.add(previous);
      else if (++keys > keyLimit) {
        const message = `the JSON has more than ${keyLimit.toLocaleString("en")} keys, apart from the names that recur`;
        throw new ServiceError("PAYLOAD_TOO_LARGE", message, { limit: keyLimit });
      }
    }
    previous = token.value;
    parser.write(token);
  };
  try {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
      await nextTurn(tokenizer.write(bytes.subarray(at, at + CHUNK_BYTES)));
    tokenizer.end();
    return result;
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    return undefined;
  }
}

function isWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null || value instanceof Decimal) return true;
  return levels > 0 && Object.values(value).every((each) => isWithin(each, levels - 1));
}

export async function readJson(given: Buffer, limits: JsonLimits): Promise<unknown> {
  if (!isUtf8(given)) throw new ServiceError("INVALID_JSON", "the JSON is not UTF-8 text");
  // Windows tools write a byte-order mark.
  const bytes = given[0] === 0xef && given[1] === 0xbb && given[2] === 0xbf ? given.subarray(3) : given;
  if (bytes.length <= MAX_BYTES_AT_ONCE) {
    try {
      const value = parseJson(bytes.toString());
      if (bytes.length <= limits.nesting || isWithin(value, limits.nesting)) return value;
    } catch {
      // A passed limit is named before a syntax error, as in a long body.
    }
  }
  const value = await parseStream(bytes, limits);
  // The built-in parser words the syntax errors, and keeps a U+FEFF within a string, which the streaming one drops.
  return value === undefined || bytes.includes(BYTE_ORDER_MARK) ? parseJson(bytes.toString()) : value;
}
