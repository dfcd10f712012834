// Reads Ruling's own test files, in YAML or in JSON, which YAML includes.
import { LineCounter, parseDocument, visit } from "yaml";
import * as z from "zod/mini";
import { didYouMean, grouped, RulingError } from "../../diagnostics/index.ts";
import { parseJson } from "../../feel/host/json.ts";
import { fromHost } from "../../feel/host/read.ts";
import { Fault } from "../../feel/values/fault.ts";
import { parseNumber } from "../../feel/values/number.ts";
import type { Position } from "../../model/positions.ts";
import { type ScriptLine, scriptLines } from "../../model/script.ts";
import type { TestFile } from "./test-file.ts";

const values = z.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype,
  "must map names to values",
);
const text = z.string("must be text");

const settings = {
  agent: z.optional(z.unknown()),
  now: z.optional(
    z.iso.datetime({ offset: true, error: 'must be a time with an offset, such as "2026-03-31T09:00:00Z"' }),
  ),
  timeZone: z.optional(text),
  tolerance: z.optional(z.number("must be a number")),
};

const caseFields = {
  name: z.optional(z.union([text, z.number()], "must be text")),
  inputs: z.nullish(values),
  expect: values.check(z.refine((expected) => Object.keys(expected).length > 0, "must name a decision")),
  service: z.optional(text),
  errors: z.optional(z.array(text, "must be a list of codes")),
  ...settings,
};

const property = z.union(
  [text, z.strictObject({ property: text, assume: z.optional(z.union([text, z.array(text)])) })],
  "must each be FEEL as text, or have `property` and `assume`",
);

const fileFields = {
  $schema: z.optional(text),
  model: z.optional(text),
  cases: z.optional(
    z.array(z.strictObject(caseFields, "must be a case, with inputs and expect"), "must be a list of cases"),
  ),
  properties: z.optional(z.array(property, "must be a list of properties")),
  ...settings,
};

interface YamlData {
  data: unknown;
  positionAt?(path: readonly PropertyKey[]): Position;
  /** An error at the line of the part that a path leads to. */
  refuseAt(message: string, path: readonly PropertyKey[], hint?: string): RulingError;
}

const MAX_YAML_LENGTH = 6 * 2 ** 20;
/** The YAML parser takes up to 500 bytes of memory for each word and mark. */
const MAX_YAML_TOKENS = 800_000;

/** The limit that a text of YAML is past, if there is one. */
export function yamlLimitPassed(source: string): string | undefined {
  if (source.length > MAX_YAML_LENGTH) return `${MAX_YAML_LENGTH / 2 ** 20} MB`;
  const token = /[^\s,:[\]{}]+|\S/g;
  for (let count = 0; token.test(source); count++)
    if (count === MAX_YAML_TOKENS) return `${grouped(MAX_YAML_TOKENS)} words and marks`;
  return undefined;
}

/** JSON past this length goes to the quicker parser, which knows no lines. */
const LONG_JSON = 2 ** 18;

function readLongJson(source: string, file: string): YamlData {
  const placeOf = (path: readonly PropertyKey[]): string =>
    path
      .map((step) => (typeof step === "number" ? `[${step + 1}]` : `.${String(step)}`))
      .join("")
      .slice(1);
  return {
    data: parseJson(source, { file }),
    refuseAt: (message, path, hint) =>
      new RulingError("invalid-test-file", path.length > 0 ? `${placeOf(path)}: ${message}` : message, { file }, hint),
  };
}

/** Numbers keep every digit. */
export function readYaml(source: string, file: string): YamlData {
  if (source.length > LONG_JSON && /^\s*\{\s*"/.test(source)) return readLongJson(source, file);
  const limit = yamlLimitPassed(source);
  if (limit) {
    const message = `the file is past the limit of ${limit} of YAML`;
    throw new RulingError("limit-exceeded", message, { file }, "split it, or write it as JSON");
  }
  const lineCounter = new LineCounter();
  // YAML ends a line at a lone carriage return too, which this parser does not.
  const document = parseDocument(source.replace(/\r(?!\n)/g, "\n"), { lineCounter, merge: true, prettyErrors: false });
  const positionOf = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, character: col };
  };
  const refuse = (message: string, offset = 0, hint?: string): RulingError =>
    new RulingError("invalid-test-file", message, { file, ...positionOf(offset) }, hint);
  const [broken] = document.errors;
  if (broken) throw refuse(broken.message, broken.pos[0]);

  visit(document, {
    Scalar(role, node) {
      // A double would lose the digits of a long number.
      if (role === "key" || typeof node.value !== "number" || !/^[+-]?[\d.]+(?:e[+-]?\d+)?$/i.test(node.source ?? ""))
        return;
      const number = parseNumber(node.source!);
      if (number instanceof Fault) throw refuse(number.message, node.range?.[0]);
      node.value = number;
    },
  });

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    throw refuse((error as Error).message);
  }
  const offsetOf = (path: readonly PropertyKey[]): number =>
    (document.getIn(path, true) as { range?: number[] } | undefined)?.range?.[0] ??
    (path.length > 0 ? offsetOf(path.slice(0, -1)) : 0);
  return {
    data,
    positionAt: (path) => positionOf(offsetOf(path)),
    refuseAt: (message, path, hint) => refuse(message, offsetOf(path), hint),
  };
}

function scriptAt(script: unknown, path: readonly PropertyKey[], { refuseAt }: YamlData): ScriptLine[] {
  try {
    return script === undefined ? [] : scriptLines(script);
  } catch (error) {
    throw error instanceof RulingError ? refuseAt(error.message, path, error.hint) : error;
  }
}

export function readYamlFile(source: string, file: string): TestFile {
  const yaml = readYaml(source, file);
  const { data, refuseAt: refuse } = yaml;
  const parsed = z.strictObject(fileFields, "must hold a list named cases").safeParse(data);
  if (!parsed.success) {
    const { issues } = parsed.error;
    const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
    if (!unknown)
      throw refuse(
        `${issues[0].path.findLast((step) => typeof step === "string") ?? "a test file"} ${issues[0].message}`,
        issues[0].path,
      );
    const known = Object.keys(unknown.path.length > 0 ? caseFields : fileFields);
    const [key] = unknown.keys;
    throw refuse(
      `${JSON.stringify(key)} is no part of a test file`,
      [...unknown.path, key],
      didYouMean(key, known) ?? `use ${known.join(", ")}`,
    );
  }

  const { model, cases, properties, ...shared } = parsed.data;
  if (!cases && !properties) throw refuse("cases must be a list of cases", ["cases"]);
  return {
    format: "ruling",
    model,
    ...(properties && {
      properties,
      propertyPositions: properties.map((_, at) => yaml.positionAt?.(["properties", at])),
    }),
    cases: (cases ?? []).map(
      (
        {
          name,
          inputs,
          expect,
          service,
          agent,
          errors = [],
          now = shared.now,
          timeZone = shared.timeZone,
          tolerance = shared.tolerance ?? 0,
        },
        index,
      ) => ({
        name: String(name ?? index + 1),
        position: yaml.positionAt?.(["cases", index]),
        inputs: inputs ?? {},
        expected: Object.entries(expect).map(([decision, raw]) => {
          const value = fromHost(raw, `the expected ${JSON.stringify(decision)}`);
          if (value instanceof Fault) throw refuse(value.message, ["cases", index, "expect", decision]);
          return [decision, value];
        }),
        service,
        script:
          agent === undefined && shared.agent === undefined
            ? undefined
            : [...scriptAt(agent, ["cases", index, "agent"], yaml), ...scriptAt(shared.agent, ["agent"], yaml)],
        tolerance,
        errors,
        now: now === undefined ? undefined : new Date(now),
        timeZone,
      }),
    ),
  };
}
