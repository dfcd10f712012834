// Numbers, dates and field names as a reader should see them, the same on every machine.
import { formatLocale, formatSpecifier } from "d3-format";
import { utcFormat } from "d3-time-format";

export type Format = (value: number) => string;

export const MISSING = "(missing)";
export const EMPTY = "(empty)";

export function numberLocale(currency?: string) {
  return {
    decimal: ".",
    thousands: ",",
    grouping: [3],
    minus: "-",
    currency: [currencySign(currency), ""] as [string, string],
  };
}

const signs = new Map<string | undefined, string>([[undefined, "$"]]);

function currencySign(currency?: string): string {
  if (!signs.has(currency)) {
    const sample = new Intl.NumberFormat("en-US", { style: "currency", currency }).format(0);
    signs.set(currency, sample.slice(0, sample.indexOf("0")));
  }
  return signs.get(currency)!;
}

const plain = formatLocale(numberLocale());
const [grouped, twoPlaces, significant] = [",.15~g", ",.2~f", ",.3~r"].map((specifier) => plain.format(specifier));

/** Shows a number of up to ten significant digits in full, and rounds a longer fraction, such as a quotient. */
export const formatNumber: Format = (value) => {
  if (Number.isInteger(value) && Math.abs(value) < 1000) return String(value);
  if (Number.isInteger(value) || value === Number(value.toPrecision(10))) return grouped(value);
  return Math.abs(value) >= 1 ? twoPlaces(value) : Math.abs(value) < 1e-6 ? value.toPrecision(3) : significant(value);
};

export const formatShare: Format = (share) =>
  `${share > 0 && share < 0.001 ? "<0.1" : Number((share * 100).toFixed(1))}%`;

export interface NumberStyle {
  format?: string;
  currency?: string;
}

export function isNumberFormat(specifier: string): boolean {
  try {
    const { type, width = 0 } = formatSpecifier(specifier);
    return /^[efgrs%pbodxXn]?$/.test(type) && width <= 64;
  } catch {
    return false;
  }
}

/** Whether a specifier multiplies by 100. */
export const isPercentFormat = (specifier = "") => /[%p]$/.test(specifier);

/** The d3 specifier for a binding. Without a precision d3 writes six decimals, so trailing zeros are trimmed. */
export function specifierOf({ format, currency }: NumberStyle): string | undefined {
  if (format === undefined && currency === undefined) return undefined;
  const specifier = formatSpecifier(format ?? "$,f");
  if (currency && !specifier.symbol && !/[%p]/.test(specifier.type)) specifier.symbol = "$";
  if (specifier.precision === undefined && /[efgrs%p]/.test(specifier.type)) {
    specifier.trim = true;
    if (/[f%]/.test(specifier.type)) specifier.precision = 2;
  }
  return format?.length && String(specifier) === String(formatSpecifier(format)) ? format : tidy(String(specifier));
}

/** d3 writes its default fill, alignment and sign into a specifier's text, so they are removed again. */
const tidy = (specifier: string) => specifier.replace(/^ >-?/, "");

export function numberFormat(style: NumberStyle): Format {
  const specifier = specifierOf(style);
  if (specifier === undefined) return formatNumber;
  const locale = formatLocale(numberLocale(style.currency));
  const format = locale.format(specifier);
  if (style.format !== undefined) return format;
  const [cents, fine] = [locale.format("$,.2f"), locale.format("$,.3~r")];
  return (value) => (Number.isInteger(value) ? format(value) : Math.abs(value) < 0.01 ? fine(value) : cents(value));
}

const magnitudes: [number, string][] = [
  [1e12, "T"],
  [1e9, "B"],
  [1e6, "M"],
];

/** For labels, where room is short: millions and beyond are abbreviated, in the unit of `largest` if that is greater. */
export function briefFormat(style: NumberStyle, digits = 3, largest = 0): Format {
  const full = numberFormat(style);
  if (style.format !== undefined) return full;
  const sign = style.currency ? currencySign(style.currency) : "";
  return (value) => {
    const size = Math.abs(value);
    const [unit, letter] = (size > 0 && magnitudes.find(([least]) => Math.max(size, largest) >= least)) || [];
    if (size >= 1e15) return value.toExponential(digits - 1).replace(/\.?0*e/, "e");
    if (unit) return `${value < 0 ? "-" : ""}${sign}${Number((size / unit).toPrecision(digits))}${letter}`;
    if (size >= 10 ** digits || Number.isInteger(value)) return full(Math.round(value));
    // A short value is shown as it is, and so are cents.
    const isShort = value === Number(value.toPrecision(digits + 1)) || style.currency;
    return full(isShort ? value : Number(value.toPrecision(digits)));
  };
}

export const brief = briefFormat({});

/** Labels for round values on one scale: as brief as still tells them apart, and with the same number of decimals. */
export function tickLabels(ticks: readonly number[], style: NumberStyle, evenSteps = true): string[] {
  const places = Math.max(0, ...ticks.map((tick) => /\.(\d+)$/.exec(formatNumber(tick))?.[1].length ?? 0));
  if (style.format === undefined && evenSteps && places > 0 && places <= 6) {
    const decimals = style.currency ? Math.max(2, places) : places;
    return ticks.map(numberFormat({ ...style, format: `,.${decimals}f` }));
  }
  // On an even scale, 500,000 beside 1M reads better as 0.5M.
  const short = ticks.map(briefFormat(style, 4, evenSteps ? Math.max(...ticks.map(Math.abs)) : 0));
  const exact = ticks.every((tick) => tick === Number(tick.toPrecision(4)));
  return exact ? short : ticks.map(numberFormat(style));
}

export const timeSpecifiers = {
  year: "%Y",
  quarter: "Q%q %Y",
  month: "%b %Y",
  week: "%-d %b %Y",
  day: "%-d %b %Y",
  hour: "%-d %b %Y %H:%M",
  minute: "%-d %b %Y %H:%M",
  second: "%-d %b %Y %H:%M:%S",
  millisecond: "%-d %b %Y %H:%M:%S.%L",
};

export function timeFormat(specifier: string): Format {
  const format = utcFormat(specifier);
  return (instant) => format(new Date(instant));
}

/** "unit_price" and "unitPrice" read "Unit price". A name that is no identifier was written for readers, and stays. */
export function readable(field: string): string {
  if (!/^[a-zA-Z\u00c0-\u052f][\w \u00c0-\u052f]*$/.test(field)) return field.trim() || EMPTY;
  const spaced = field.replace(/([a-z]{2})([A-Z])(?=[a-z])/g, (_, end, start) => `${end} ${start.toLowerCase()}`);
  const words = spaced.replace(/[_ ]+/g, " ").trim();
  return /^[a-z][A-Z]/.test(words) ? words : words[0].toUpperCase() + words.slice(1);
}
