// Checks a value against the JSON Schema, draft 7, of an input or output node.
import { programOf } from "../../feel/builtins/patterns.ts";
import { isRecord } from "../../feel/host/json.ts";
import { fromHost } from "../../feel/host/read.ts";
import { checkDepth, spend } from "../../feel/limits.ts";
import { Search } from "../../feel/regex/search.ts";
import { equal } from "../../feel/values/compare.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { compareNumbers, type FeelNumber, isInteger, isNumber, modulo } from "../../feel/values/number.ts";
import { parseDate } from "../../feel/values/temporal-text.ts";
import { isList, kindBit, type List, type Value } from "../../feel/values/value.ts";
import { ARRAY, BOOL, NULL, NUMBER, OBJECT, STRING } from "./values.ts";

/** Gives the way to the part that fails, and the keyword that it breaks. */
type Check = (value: Value, depth: number) => string | undefined;
type Schema = Record<string, unknown>;

const kinds: Record<string, number> = {
  null: NULL,
  boolean: BOOL,
  number: NUMBER,
  string: STRING,
  array: ARRAY,
  object: OBJECT,
};
/** Zen heeds these, so a schema that has one cannot be passed over in silence. */
const UNCHECKED = /^(?:format|patternProperties|propertyNames|dependencies|additionalItems)$/;

const isDate = (text: string): boolean => /^\d{4}-\d\d-\d\d$/.test(text) && parseDate(text) !== undefined;
const isTime = (text: string): boolean =>
  /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:z|[+-]\d\d:\d\d)$/i.test(text);
const formats = new Map<string, (text: string) => boolean>([
  ["date", isDate],
  ["time", isTime],
  ["date-time", (text) => isDate(text.slice(0, 10)) && /t/i.test(text[10]) && isTime(text.slice(11))],
  ["email", (text) => /^[^\s@]+@[^\s@]+$/.test(text)],
]);

const isEqual = (a: Value, b: Value): boolean => equal(a, b) === true;

/** The keywords that need no inner schema: the kinds that each applies to, and whether a value passes. */
function simpleKeyword(keyword: string, given: unknown): [number, (value: never) => boolean] | undefined {
  const constant = fromHost(given, keyword) as Value;
  const list = (isList(constant) ? constant : [constant]) as List;
  const size = /^(min|max)(Length|Items|Properties)$/.exec(keyword);
  if (size) {
    const sizeOf = (value: string | List | Context): number =>
      value instanceof Context ? value.values.length : [...value].length;
    const kind = size[2] === "Length" ? STRING : size[2] === "Items" ? ARRAY : OBJECT;
    return [kind, (value) => (size[1] === "min" ? sizeOf(value) >= Number(given) : sizeOf(value) <= Number(given))];
  }
  if (/^(?:m|exclusiveM)(?:in|ax)imum$/.test(keyword) && isNumber(constant)) {
    const [sign, least] = [keyword.includes("ax") ? -1 : 1, Number(keyword[0] === "e")];
    return [NUMBER, (value: FeelNumber) => sign * Math.sign(compareNumbers(value, constant)) >= least];
  }
  switch (keyword) {
    case "type": {
      const allowed = list.reduce<number>((all, name) => all | kinds[String(name)], 0);
      return [~allowed, (value: Value) => list.includes("integer") && isNumber(value) && isInteger(value)];
    }
    case "enum":
      return [-1, (value: Value) => list.some((each) => isEqual(each, value))];
    case "const":
      return [-1, (value: Value) => isEqual(constant, value)];
    case "multipleOf":
      return [NUMBER, (value: FeelNumber) => isNumber(constant) && modulo(value, constant) === 0];
    case "format": {
      const test = formats.get(String(given));
      return test && [STRING, test];
    }
    case "uniqueItems":
      return [
        given ? ARRAY : 0,
        (items: List) => {
          spend(items.length ** 2);
          return items.every((item, index) => items.findIndex((other) => isEqual(item, other)) === index);
        },
      ];
    default:
      return undefined;
  }
}

/** `unchecked` receives the keywords that are not checked, and `faults` the patterns that no text can match. */
export function schemaCheck(
  root: unknown,
  unchecked: Set<string>,
  faults: Set<Fault>,
): (value: Value) => string | undefined {
  const known = new Map<unknown, Check>();

  function compile(schema: unknown): Check {
    if (!isRecord(schema)) return () => (schema === false ? " is not allowed" : undefined);
    if (known.has(schema)) return known.get(schema)!;
    const checks: Check[] = [];
    known.set(schema, (value, depth) => {
      checkDepth(depth);
      spend(8);
      for (let index = 0; index < checks.length; index++) {
        const problem = checks[index](value, depth + 1);
        if (problem !== undefined) return problem;
      }
      return undefined;
    });
    for (const keyword of "$ref" in schema ? ["$ref"] : Object.keys(schema)) {
      const check = keywordCheck(keyword, schema[keyword], schema);
      if (check) checks.push(check);
      else if (UNCHECKED.test(keyword) || keyword === "$ref") unchecked.add(keyword);
    }
    return known.get(schema)!;
  }

  function eachEntry(checkOf: (key: string) => Check | undefined): Check {
    let last: { keys: readonly string[]; checks: (Check | undefined)[] } | undefined;
    return (value, depth) => {
      if (!(value instanceof Context)) return undefined;
      const { keys } = value.shape;
      if (last?.keys !== keys) last = { keys, checks: keys.map(checkOf) };
      const { checks } = last;
      for (let index = 0; index < keys.length; index++) {
        const problem = checks[index]?.(value.values[index], depth);
        if (problem !== undefined) return `.${keys[index]}${problem}`;
      }
      return undefined;
    };
  }

  function keywordCheck(keyword: string, given: unknown, schema: Schema): Check | undefined {
    const broken = ` breaks the rule ${keyword}: ${JSON.stringify(given)?.slice(0, 80)}`;
    const list: unknown[] = Array.isArray(given) ? given : [given];
    const counting = (holds: (passed: number) => boolean): Check => {
      const checks = list.map(compile);
      return (value, depth) => (holds(checks.filter((check) => !check(value, depth)).length) ? undefined : broken);
    };
    switch (keyword) {
      case "$ref": {
        const [start, ...steps] = String(given).split("/");
        const target = steps.reduce((part, step) => (isRecord(part) ? part[step] : undefined), root);
        return start === "#" && target !== undefined ? compile(target) : undefined;
      }
      case "properties": {
        const checks = new Map(Object.entries(given ?? {}).map(([key, inner]) => [key, compile(inner)]));
        return eachEntry((key) => checks.get(key));
      }
      case "additionalProperties": {
        const check = compile(given);
        if (schema.patternProperties) return undefined;
        return eachEntry((key) => (Object.hasOwn(schema.properties ?? {}, key) ? undefined : check));
      }
      case "required": {
        let passed: unknown;
        return (value) => {
          if (!(value instanceof Context) || value.shape === passed) return undefined;
          const missing = list.find((key) => value.get(String(key)) === undefined);
          if (missing !== undefined) return `.${missing} is required`;
          passed = value.shape;
          return undefined;
        };
      }
      case "items": {
        const checks = list.map(compile);
        return (value, depth) => {
          for (let index = 0; isList(value) && index < value.length; index++) {
            const problem = checks[list === given ? index : 0]?.(value[index], depth);
            if (problem !== undefined) return `[${index}]${problem}`;
          }
          return undefined;
        };
      }
      case "contains": {
        const check = compile(given);
        return (value, depth) => (isList(value) && value.every((item) => check(item, depth)) ? broken : undefined);
      }
      case "if": {
        const [test, then, otherwise] = [given, schema.then, schema.else].map(compile);
        return (value, depth) => (test(value, depth) ? otherwise : then)(value, depth);
      }
      case "pattern": {
        const program = programOf(String(given), "", "java");
        if (program instanceof Fault) faults.add(program);
        const matches = (text: string): boolean => !(program instanceof Fault) && new Search(program, text).find();
        return (value) => (typeof value === "string" && !matches(value) ? broken : undefined);
      }
      case "allOf":
        return counting((passed) => passed === list.length);
      case "anyOf":
        return counting((passed) => passed > 0);
      case "oneOf":
        return counting((passed) => passed === 1);
      case "not":
        return counting((passed) => passed === 0);
    }
    const [kind, passes] = simpleKeyword(keyword, given) ?? [];
    return passes && ((value) => (kindBit(value) & kind! && !passes(value as never) ? broken : undefined));
  }

  const check = compile(root);
  return (value) => check(value, 0);
}
