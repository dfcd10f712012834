// What a workbook's number formats mean: a stored number may be a date, a time, a duration or a code such as 01234.
import { type Cell, exactNumber } from "../cell.ts";

export type NumberFormat = "number" | "percent" | "date" | "time" | "date and time" | "duration" | CodeFormat;

/** Shows a whole number as a code with zeros in front, such as 01067 or 01234-5678. */
type CodeFormat = (digits: string) => string;

export const MAX_COLUMNS = 16_384;

const DAY = 86_400_000;
/** The stored number of 1970-01-01, in workbooks that count from 1900 and in those that count from 1904. */
const UNIX_EPOCH = { 1900: 25_569, 1904: 24_107 };
const LAST_DAY = 2_958_465;

/** Formats below 164 are built in and have no code in the file (ECMA-376, part 1, 18.8.30). */
export function numberFormat(id: number, code: string | undefined): NumberFormat {
  if (code === undefined) {
    if (id === 9 || id === 10) return "percent";
    if (id === 22) return "date and time";
    if (id === 46) return "duration";
    if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return "time";
    return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "date" : "number";
  }
  const asCode = codeFormat(code);
  if (asCode) return asCode;
  if (/\[(?:h+|m+|s+)\]/i.test(code)) return "duration";
  const letters = code.replace(/"[^"]*"|\[[^[\]]*\]|[\\_*].|general|am\/pm/gi, "");
  if (letters.includes("%")) return "percent";
  if (/[hs]/i.test(letters)) return /[dy]/i.test(letters) ? "date and time" : "time";
  return /[dmy]/i.test(letters) ? "date" : "number";
}

function codeFormat(code: string): CodeFormat | undefined {
  // Excel's own formats for postcodes choose by size: [<=99999]00000;00000\-0000.
  const [, limit, small, large] = /^\[<=(\d+)\]([^;[]+);([^;[]+)$/.exec(code) ?? [];
  const [below, above] = limit ? [codeFormat(small), codeFormat(large)] : [];
  if (below && above) return (digits) => (Number(digits) <= Number(limit) ? below : above)(digits);

  const section = code.replace(/^\[\$-[\w-]+\]|;@$/g, "");
  if (!/^(?:0|"[^"]*"|\\.|[-() ])+$/.test(section)) return undefined;
  const tokens = section.match(/"[^"]*"|\\?./g)!;
  const count = tokens.filter((token) => token === "0").length;
  // A unit after the digits, a currency before them, and spaces between thousands all belong to amounts.
  if (count < 2 || tokens.at(-1) !== "0" || /\p{Sc}|^0(?:\\?[ .']000)+$/u.test(section)) return undefined;
  return (digits) => {
    const padded = digits.padStart(count, "0");
    const places = [padded.slice(0, padded.length - count + 1), ...padded.slice(padded.length - count + 1)];
    return tokens.map((token) => (token === "0" ? places.shift() : token.replace(/^\\|^"|"$/g, ""))).join("");
  };
}

export function readStoredNumber(text: string, format: NumberFormat, epoch: 1900 | 1904, calculated: boolean): Cell {
  const value = Number(text);
  if (!Number.isFinite(value)) return text;
  if (typeof format === "function" && /^\d+$/.test(text)) return format(text);
  if (format === "duration") {
    const seconds = Math.round(Math.abs(value) * DAY) / 1000;
    const rest = Number((seconds % 60).toFixed(3));
    return `${value < 0 ? "-" : ""}PT${Math.floor(seconds / 3600)}H${Math.floor(seconds / 60) % 60}M${rest}S`;
  }
  if (format === "number" || format === "percent" || typeof format === "function" || Math.abs(value) > LAST_DAY) {
    if (text.length <= 15) return value;
    // A spreadsheet shows fifteen digits. What a formula leaves beyond them is the noise of binary arithmetic.
    if (calculated && !Number.isInteger(value)) return Number(value.toPrecision(15));
    return /^-?\d+$/.test(text) ? exactNumber(text) : value;
  }
  // Excel counts a 29 February 1900 that never was.
  const days = value - UNIX_EPOCH[epoch] + (epoch === 1900 && value >= 1 && value < 60 ? 1 : 0);
  const [date, time] = new Date(Math.round(days * DAY))
    .toISOString()
    .replace(/(?:\.000)?Z$/, "")
    .split("T");
  if (format === "time" && value < 1) return time;
  return format === "date" && time === "00:00:00" ? date : `${date}T${time}`;
}

/** The number that stores an ISO date, or a local date and time, where a workbook can hold it and give it back. */
export function storedDate(iso: string): number | undefined {
  if (!/^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d)?$/.test(iso) || iso < "1900-03-01") return undefined;
  const instant = new Date(iso.length === 10 ? iso : `${iso}Z`);
  return instant.toJSON()?.startsWith(iso) ? instant.getTime() / DAY + UNIX_EPOCH[1900] : undefined;
}
