// Go's `printf`. FEEL has one kind of number, so a whole number suits the verbs of integers and of floats alike.
import { spendOnString } from "../../feel/limits.ts";
import { type Decimal, type FeelNumber, isInteger, isNumber, toDecimal } from "../../feel/values/number.ts";
import { bytesOf, type Datum, dissected, isContext, joined, kindOf, show } from "./data.ts";
import { escapes, TemplateError } from "./tokens.ts";

interface Directive {
  flags: string;
  width: number;
  precision: number | undefined;
  verb: string;
}

const DIRECTIVE = /%([-+# 0]*)(?:\[(\d+)\](?=\*))?(\*|\d+)?(?:(\.)(?:\[(\d+)\](?=\*))?(\*|\d+)?)?(?:\[(\d+)\])?(.)?/gsu;
const MAX_WIDTH = 1e6;
const bases: Record<string, [number, string]> = {
  d: [10, ""],
  v: [10, ""],
  b: [2, "0b"],
  o: [8, "0"],
  O: [8, ""],
  x: [16, "0x"],
  X: [16, "0x"],
};

export const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");
export const isPrintable = (character: string): boolean => /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(character);

function goQuote(text: string, mark: string, asciiOnly: boolean): string {
  const body = text.replace(/[^\w ]/gu, (character) => {
    const code = character.codePointAt(0)!;
    const letter = character === mark ? mark : Object.keys(escapes).find((key) => escapes[key] === character);
    if (letter) return `\\${letter}`;
    if (isPrintable(character) && !(asciiOnly && code > 127)) return character;
    return code < 128 ? `\\x${hex(code, 2)}` : code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return mark + body + mark;
}

function pad(text: string, { flags, width }: Directive, zeros = flags.includes("0")): string {
  const room = width > 0 ? Math.max(0, width - [...text].length) : 0;
  return flags.includes("-") ? text + " ".repeat(room) : (zeros ? "0" : " ").repeat(room) + text;
}

function signOf(value: FeelNumber, { flags, verb }: Directive): string {
  if (toDecimal(value).isNegative()) return "-";
  return flags.includes("+") && verb !== "v" ? "+" : flags.includes(" ") ? " " : "";
}

function integer(value: FeelNumber, directive: Directive): string | undefined {
  const { flags, width, precision, verb } = directive;
  const whole = BigInt(toDecimal(value).abs().toFixed());
  const sign = signOf(value, directive);
  if (verb === "c" || verb === "q") {
    const character = sign !== "-" && whole <= 0x10ffff ? String.fromCodePoint(Number(whole)).toWellFormed() : "\uFFFD";
    return pad(verb === "c" ? character : goQuote(character, "'", flags.includes("+")), directive);
  }
  if (verb === "U") return pad(`U+${hex(Number(whole), 4).toUpperCase()}`, directive, false);
  if (!Object.hasOwn(bases, verb)) return undefined;
  const [base, prefix] = bases[verb];
  if (precision === 0 && whole === 0n) return pad("", directive, false);
  const least = precision ?? (flags.includes("0") && !flags.includes("-") ? width - sign.length : 0);
  const digits = whole.toString(base).padStart(least, "0");
  const marked = flags.includes("#") && !(base === 8 && digits[0] === "0");
  const text = sign + (verb === "O" ? "0o" : marked ? prefix : "") + digits;
  return pad(verb === "X" ? text.toUpperCase() : text, directive, false);
}

const HALF_EVEN = 6;

function scientific(size: Decimal, places?: number): string {
  const text = places === undefined ? size.toExponential() : size.toExponential(places, HALF_EVEN);
  return text.replace(/(?<=e[+-])\d$/, "0$&");
}

/** `%g`: the shorter way for a number of this size. */
function general(size: Decimal, precision: number | undefined): string {
  const rounded = precision === undefined ? size : size.toSignificantDigits(precision || 1, HALF_EVEN);
  return rounded.e < -4 || rounded.e >= (precision === undefined ? 21 : precision || 1)
    ? scientific(rounded)
    : rounded.toFixed();
}

function fraction(value: FeelNumber, directive: Directive): string | undefined {
  const { flags, width, precision, verb } = directive;
  const size = toDecimal(value).abs();
  let digits: string;
  if (verb === "v" && precision === undefined) digits = size.toFixed();
  else if (/[fF]/.test(verb)) digits = size.toFixed(precision ?? 6, HALF_EVEN);
  else if (/[eE]/.test(verb)) digits = scientific(size, precision ?? 6);
  else if (/[gGv]/.test(verb))
    digits = precision === undefined && size.e >= 6 ? scientific(size) : general(size, precision);
  else return undefined;
  const sign = signOf(value, directive);
  if (flags.includes("0") && !flags.includes("-")) digits = digits.padStart(width - sign.length, "0");
  return pad(sign + (verb < "a" ? digits.toUpperCase() : digits), directive, false);
}

function text(whole: string, directive: Directive): string | undefined {
  const { flags, precision, verb } = directive;
  if (verb === "x" || verb === "X") {
    const digits = Array.from(bytesOf(whole).slice(0, precision), (byte) => hex(byte, 2)).join(
      flags.includes(" ") ? " " : "",
    );
    return pad(verb === "X" ? digits.toUpperCase() : digits, directive);
  }
  const cut = precision === undefined ? whole : [...whole].slice(0, precision).join("");
  if (verb === "s" || (verb === "v" && !flags.includes("#"))) return pad(cut, directive);
  if (verb !== "q" && verb !== "v") return undefined;
  const isRaw = verb === "q" && flags.includes("#") && !/[`\uFEFF]|[^\t -~\u0080-\uFFFF]/.test(cut);
  return pad(isRaw ? `\`${cut}\`` : goQuote(cut, '"', flags.includes("+")), directive);
}

function goType(value: Datum): string {
  if (isNumber(value)) return isInteger(value) ? "int" : "float64";
  if (Array.isArray(value)) return "[]interface {}";
  if (isContext(value)) return "map[string]interface {}";
  return typeof value === "boolean" ? "bool" : typeof value === "string" ? "string" : "<nil>";
}

function formatted(value: Datum, directive: Directive): string {
  const { verb } = directive;
  let result: string | undefined;
  if (verb === "T") result = pad(goType(value), directive);
  else if (isNumber(value))
    result = (isInteger(value) ? integer(value, directive) : undefined) ?? fraction(value, directive);
  else if (typeof value === "boolean") result = /[tv]/.test(verb) ? pad(String(value), directive) : undefined;
  else result = text(dissected(show(value)), directive);
  return result ?? `%!${verb}(${goType(value)}=${show(value)})`;
}

export function printf(format: Datum, args: readonly Datum[]): string {
  if (typeof format !== "string") throw new TemplateError(`the format must be a string, but is ${kindOf(format)}`);
  let next = 0;
  let isReordered = false;
  const moveTo = (position: string | undefined): void => {
    if (position) [next, isReordered] = [Number(position) - 1, true];
  };
  const size = (written: string | undefined, position: string | undefined): number => {
    moveTo(position);
    const value = written === "*" ? args[next++] : Number(written ?? 0);
    if (typeof value === "number" && Number.isInteger(value) && Math.abs(value) <= MAX_WIDTH) return value;
    throw new TemplateError("a width or precision must be a whole number, up to a million");
  };
  const printed = format.replace(DIRECTIVE, (_, flags, widthAt, wide, point, precisionAt, precise, valueAt, verb) => {
    const width = size(wide, widthAt);
    const precision = point ? size(precise, precisionAt) : -1;
    moveTo(valueAt);
    if (verb === undefined || verb === "%") return verb ?? "%!(NOVERB)";
    if (next < 0 || next >= args.length) return `%!${verb}(${valueAt ? "BADINDEX" : "MISSING"})`;
    const piece = formatted(args[next++], {
      flags: width < 0 ? `${flags}-` : flags,
      width: Math.abs(width),
      precision: precision < 0 ? undefined : precision,
      verb,
    });
    spendOnString(piece.length);
    return piece;
  });
  const extra = isReordered ? [] : args.slice(next).map((arg) => `${goType(arg)}=${show(arg)}`);
  return extra.length > 0 ? `${printed}%!(EXTRA ${joined(extra, ", ")})` : printed;
}
