// Counts, times and messages as the page formats them.

export const count: (number: number) => string = new Intl.NumberFormat("en").format;

export const counted = (number: number, one: string, many = `${one}s`): string =>
  `${count(number)} ${number === 1 ? one : many}`;

/** Makes a sentence of one of the engine's messages, which have no capital and no full stop. */
export const sentence = (text: string): string =>
  text.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()).replace(/(?<![.?!])$/, ".");

export const inWords = ({ message, hint }: { message: string; hint?: string }): string =>
  hint ? `${sentence(message)} ${sentence(hint)}` : sentence(message);

const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });
const RELATIVE = new Intl.RelativeTimeFormat("en");

/** Formats a time in the user's time zone. */
export const moment = (time: string): string => MOMENT.format(Date.parse(time));

const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return seconds > 5 ? "in a moment" : "just now";
  return RELATIVE.format(Math.round(seconds / unit[1]), unit[0]);
}
