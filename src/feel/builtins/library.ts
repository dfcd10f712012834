// The standard's built-in functions, by topic.
import { aggregateFunctions } from "./aggregates.ts";
import { type Builtin, extendLibrary, type Library } from "./builtin.ts";
import { contextFunctions } from "./contexts.ts";
import { conversionFunctions } from "./conversions.ts";
import { listFunctions } from "./lists.ts";
import { numberFunctions } from "./numbers.ts";
import { patternFunctions } from "./patterns.ts";
import { rangeFunctions } from "./ranges.ts";
import { stringFunctions } from "./strings.ts";
import { temporalFunctions } from "./temporals.ts";

export const topics: Record<string, readonly Builtin[]> = {
  Numbers: numberFunctions,
  Strings: stringFunctions,
  Patterns: patternFunctions("xpath"),
  Lists: listFunctions,
  "Aggregates and logic": aggregateFunctions,
  Contexts: contextFunctions,
  "Dates, times and durations": temporalFunctions,
  Ranges: rangeFunctions,
  Conversions: conversionFunctions,
};

export const standardLibrary: Library = extendLibrary(new Map(), Object.values(topics).flat());
