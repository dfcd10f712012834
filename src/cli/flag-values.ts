// Reads the values of flags, so that a count, a share or a list is written in the same way for every command.
import { InvalidArgumentError } from "commander";

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

export function positiveWholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 1.");
}

/** `kind` ends the sentence "It must be", which a user reads after giving anything else. */
export const positiveNumber =
  (kind = "a number above 0") =>
  (text: string): number => {
    if (Number(text) > 0) return Number(text);
    throw new InvalidArgumentError(`It must be ${kind}.`);
  };

/** 0.9, 90 and 90% are the same share. */
export function share(text: string): number {
  const [, number, sign] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text) ?? [];
  const value = Number(sign || Number(number) > 1 ? `${number}e-2` : number);
  if (value <= 1) return value;
  throw new InvalidArgumentError("It must be a share, such as 0.9 or 90%.");
}

export function encodingName(text: string): string {
  try {
    return new TextDecoder(text).encoding;
  } catch {
    throw new InvalidArgumentError("It must name an encoding, such as windows-1252 or utf-16le.");
  }
}

/** Gathers the values of a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Gathers names with commas between them, from a flag that may also be given several times. */
export const commaList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.trim().split(/\s*,\s*/),
];
