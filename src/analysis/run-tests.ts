// Runs test cases against a model, and compares strictly: a value of another type is never equal.

import { scriptedAgent } from "../agents/scripted.ts";
import { type Diagnostic, RulingError } from "../diagnostics/index.ts";
import type { AgentOptions, CompiledModel, EvaluateOptions } from "../engine/index.ts";
import { consult } from "../engine/index.ts";
import { readTemporal } from "../feel/host/read.ts";
import { toHost } from "../feel/host/write.ts";
import { Context } from "../feel/values/context.ts";
import { isNumber, toDecimal } from "../feel/values/number.ts";
import { toLiteral } from "../feel/values/print.ts";
import { isList, kindBit, kindBits, type Value } from "../feel/values/value.ts";
import type { TestCase, TestFile } from "../formats/tests/test-file.ts";
import type { Coverage } from "./coverage.ts";

export interface Difference {
  decision: string;
  /** Both are FEEL literals, which show their types. */
  expected: string;
  actual: string;
}

export interface CaseResult {
  name: string;
  status: "passed" | "failed" | "skipped";
  differences: Difference[];
  /** The codes of expected errors that were not reported. */
  missingErrors: string[];
  diagnostics: Diagnostic[];
}

const SHOWN_CHARACTERS = 2000;

function isSame(expected: Value, actual: Value, tolerance: number, textIsTemporal: boolean): boolean {
  const same = (a: Value, b: Value | undefined): boolean => b !== undefined && isSame(a, b, tolerance, textIsTemporal);
  if (isNumber(expected))
    return isNumber(actual) && toDecimal(expected).minus(actual).abs().lessThanOrEqualTo(tolerance);
  if (isList(expected))
    return isList(actual) && expected.length === actual.length && expected.every((item, at) => same(item, actual[at]));
  if (expected instanceof Context) {
    const entries = expected.entries();
    return (
      actual instanceof Context &&
      entries.length === actual.values.length &&
      entries.every(([key, value]) => same(value, actual.get(key)))
    );
  }
  const kind = kindBit(actual);
  if (
    textIsTemporal &&
    typeof expected === "string" &&
    kind > kindBits.string &&
    kind !== kindBits.list &&
    kind !== kindBits.context
  ) {
    return toHost(actual) === expected || same(readTemporal(expected, kind) ?? null, actual);
  }
  return kindBit(expected) === kind && toHost(expected) === toHost(actual);
}

/** Evaluates what a case expects. `toHost` runs too, so that a value too large to compare is refused by a limit. */
async function evaluateCase(
  model: CompiledModel,
  { inputs, expected, service, now, timeZone, script }: TestCase,
  agents: AgentOptions,
  coverage: Coverage | undefined,
): Promise<{ actual: Value[]; diagnostics: Diagnostic[] }> {
  const common = { ...agents, ...(script && { agent: scriptedAgent(script) }), clock: now && (() => now), timeZone };
  const answer = async (options: EvaluateOptions) => {
    const result = await consult(
      model.program,
      inputs,
      { ...common, ...options, trace: coverage !== undefined },
      (value) => {
        toHost(value);
        return value;
      },
    );
    coverage?.add(result.trace!);
    return result;
  };
  const names = expected.map(([name]) => name);
  const isService = (name: string): boolean => model.resolved.elements.get(name)?.kind === "service";
  const decisions = names.filter((name) => !isService(name));
  const main = await answer(service === undefined ? { decision: decisions } : { service });
  const { diagnostics } = main;
  const valueNamed = async (name: string): Promise<Value> => {
    if (!isService(name)) {
      const { node } = model.program.request({ decision: name }).outputs[0];
      const key = [node.name, node.element.id].find((each) => Object.hasOwn(main.outputs, each));
      if (key === undefined)
        throw new RulingError("unknown-decision", `${JSON.stringify(name)} is no output of the service`);
      return main.outputs[key];
    }
    const whole = await answer({ service: name });
    diagnostics.push(...whole.diagnostics);
    const entries = Object.entries(whole.outputs);
    return entries.length === 1 ? entries[0][1] : Context.from(entries);
  };
  const actual: Value[] = [];
  for (const name of names) actual.push(await valueNamed(name));
  return { actual, diagnostics };
}

/** Each field of null is null. */
function fieldOf(value: Value | undefined, [first, ...rest]: readonly string[]): Value | undefined {
  if (first === undefined || value === null) return value;
  return value instanceof Context ? fieldOf(value.get(first), rest) : undefined;
}

/** Puts the names of the imports that lead to a namespace before each name that is given with it. */
function withFullNames(testCase: TestCase, model: CompiledModel): TestCase {
  const { inputs, qualifiedInputs = [], expected, expectedNamespaces = [] } = testCase;
  const fullName = (name: string, namespace: string | undefined): string => {
    if (!namespace) return name;
    const unit = model.resolved.units.find(({ definitions }) => definitions.namespace === namespace);
    if (unit) return [...unit.path, name].join(".");
    const message = `${JSON.stringify(name)} is given in the namespace ${namespace}, which no model here has`;
    throw new RulingError("invalid-test-file", message);
  };
  const qualified = qualifiedInputs.map(({ name, namespace, value }) => [fullName(name, namespace), value]);
  return {
    ...testCase,
    inputs: { ...inputs, ...Object.fromEntries(qualified) },
    expected: expected.map(([name, value], index) => [fullName(name, expectedNamespaces[index]), value]),
  };
}

/** The agent answers in a case that has no script of its own. */
export async function runCase(
  model: CompiledModel,
  testCase: TestCase,
  format: TestFile["format"],
  agents: AgentOptions = {},
  coverage?: Coverage,
): Promise<CaseResult> {
  const { name, expected, tolerance, errors } = testCase;
  let evaluation: Awaited<ReturnType<typeof evaluateCase>>;
  try {
    evaluation = await evaluateCase(model, withFullNames(testCase, model), agents, coverage);
  } catch (error) {
    if (!(error instanceof RulingError)) throw error;
    return { name, status: "failed", differences: [], missingErrors: [], diagnostics: [error.diagnostic] };
  }
  const { actual, diagnostics } = evaluation;
  const differences = expected.flatMap(([name, value], index) => {
    const fields = testCase.expectedFields?.[index] ?? [];
    const found = fieldOf(actual[index], fields);
    if (found !== undefined && isSame(value, found, tolerance, format === "ruling")) return [];
    const shown = found === undefined ? "no such field" : toLiteral(found, SHOWN_CHARACTERS);
    return { decision: [name, ...fields].join("."), expected: toLiteral(value, SHOWN_CHARACTERS), actual: shown };
  });
  const missingErrors = errors.filter((code) => !diagnostics.some((each) => each.code === code));
  const unexpected = diagnostics.filter(({ severity, code }) => severity === "error" && !errors.includes(code));
  const needsJava = unexpected.some(
    ({ code, message }) => code === "unsupported-logic" && message.includes("Java functions"),
  );
  const fails =
    differences.length > 0 ||
    missingErrors.length > 0 ||
    (format === "ruling" && unexpected.length > 0) ||
    expected.length === 0;
  return {
    name,
    status: format === "tck" && needsJava ? "skipped" : fails ? "failed" : "passed",
    differences,
    missingErrors,
    diagnostics,
  };
}
