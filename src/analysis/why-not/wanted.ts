// What a caller wants of a decision: a value, or one that passes unary tests. It is matched with answers and with terms.

import { RulingError } from "../../diagnostics/index.ts";
import { standard } from "../../dialects/standard.ts";
import { evaluator } from "../../engine/index.ts";
import { fromHost } from "../../feel/host/read.ts";
import { type HostValue, toHost } from "../../feel/host/write.ts";
import { Context } from "../../feel/values/context.ts";
import { Fault } from "../../feel/values/fault.ts";
import { parseTemporal } from "../../feel/values/temporal-text.ts";
import { isList, kindBits, type Value } from "../../feel/values/value.ts";
import { constantTests, resolveExpression } from "../../resolve/index.ts";
import { sameAnswer } from "../answers.ts";
import { unmetered } from "../budget.ts";
import { SPLIT_NUMBER_HINT, splitNumberIn } from "../check/slips.ts";
import { passing } from "../sets/classes.ts";
import { FAILED, NULL, TRUE, ValueSet } from "../sets/value-set.ts";
import { BOOLEANS } from "../terms/operators.ts";
import type { Term } from "../terms/term.ts";
import { canonicalText, type Terms } from "../terms/terms.ts";

/** One of a set of plain values, a whole list, or a context that has these entries among others. */
export type Wanted = ValueSet | readonly Value[] | Map<string, Wanted>;

const HOLDERS = ValueSet.ofKinds(kindBits.list | kindBits.context);

/** The values that pass unary tests, or undefined where the text is no constant tests. */
export function valuesPassing(text: string): ValueSet | undefined {
  const negated = /^\s*not\s*\((.*)\)\s*$/s.exec(text)?.[1];
  const language = { dialect: standard, library: standard.library, names: [], fields: [] };
  return unmetered(() => {
    const { logic, inputs, diagnostics } = resolveExpression(`null in (${negated ?? text}, null)`, language);
    if (logic.kind !== "in" || inputs.length + diagnostics.length > 0) return undefined;
    // The last test only keeps `(1..5)` and `(1)` apart from the parentheses of `in`.
    const tests = constantTests(logic.tests, evaluator)?.slice(0, -1);
    // Whoever asks for anything but some values still wants a value.
    return (
      tests &&
      (negated === undefined ? passing({ negated: false, tests }) : passing({ negated: true, tests }).minus(NULL))
    );
  });
}

function fromTests(text: string): ValueSet {
  const split = splitNumberIn(text);
  if (split) throw new RulingError("usage", `the comma in ${split} may be read in two ways`, {}, SPLIT_NUMBER_HINT);
  const values = valuesPassing(text);
  if (values) return values;
  const hint = `write tests such as < 0, [1..5] or not("a"); for this very text, write ${JSON.stringify(text)}`;
  throw new RulingError("usage", `${text} is no unary test on constants`, {}, hint);
}

/** Callers get a date as text, and may type a code such as "5" with no quotes, so text stands for either. */
function fromValue(value: Value): Wanted {
  if (value instanceof Context) return new Map(value.entries().map(([name, entry]) => [name, fromValue(entry)]));
  if (isList(value)) return value;
  const alike = typeof value === "string" ? parseTemporal(value) : typeof value === "object" ? value : String(value);
  return ValueSet.of([value, alike ?? value]);
}

/** Gives what is wanted, and how a result shows it. */
export function wantedOf({
  value,
  tests,
  entry = [],
}: {
  value?: unknown;
  tests?: string;
  entry?: readonly string[];
}): [Wanted, HostValue] {
  if ((value === undefined) === (tests === undefined))
    throw new RulingError("usage", "give either the wanted `value` or `tests`");
  const read = tests === undefined ? fromHost(value, "the wanted value") : tests.trim();
  if (read instanceof Fault) throw new RulingError("usage", read.message);
  return entry.reduceRight<[Wanted, HostValue]>(
    ([wanted, shown], name) => [new Map([[name, wanted]]), tests === undefined ? { [name]: shown } : shown],
    [tests === undefined ? fromValue(read) : fromTests(tests), toHost(read, "auto")],
  );
}

/** A plain value also counts where it is an entry of a context or an item of a list. */
export function isWanted(answer: Value, wanted: Wanted): boolean {
  if (wanted instanceof Map && answer instanceof Context)
    return [...wanted].every(([name, each]) => answer.get(name) !== undefined && isWanted(answer.get(name)!, each));
  if (isList(answer))
    return Array.isArray(wanted)
      ? sameAnswer(toHost(answer, "auto"), toHost(wanted, "auto"))
      : answer.some((item) => isWanted(item, wanted));
  if (answer instanceof Context) return !isOnlyNull(wanted) && answer.values.some((entry) => isWanted(entry, wanted));
  return wanted instanceof ValueSet && answer !== FAILED && wanted.has(answer);
}

const isOnlyNull = (wanted: Wanted): boolean => wanted instanceof ValueSet && wanted.isWithin(NULL);

function keyOf(wanted: Wanted): string {
  if (wanted instanceof Map) return JSON.stringify([...wanted].map(([name, each]) => [name, keyOf(each)]));
  return wanted instanceof ValueSet ? wanted.key : canonicalText(wanted as Value);
}

/** A term that is true where another has the wanted value. */
export function goalOf(terms: Terms, term: Term, wanted: Wanted): Term {
  const key = `wanted ${keyOf(wanted)}`;
  return terms.map(term, key, (leaf) => {
    const keys = leaf.kind === "operation" ? leaf.operator.keys : undefined;
    if (leaf.kind === "operation" && keys && !isOnlyNull(wanted)) {
      const goalAt = (name: string, each: Wanted): Term =>
        keys.includes(name) ? goalOf(terms, leaf.args[keys.indexOf(name)], each) : terms.false;
      const goal =
        wanted instanceof Map
          ? terms.guarded(
              [...wanted].map(([name, each]) => [goalAt(name, each), TRUE]),
              terms.true,
              terms.false,
            )
          : keys.reduceRight<Term>(
              (rest, name) => terms.guarded([[goalAt(name, wanted), TRUE]], terms.true, rest),
              terms.false,
            );
      return terms.strict(leaf.args, goal);
    }
    const apply = ([value]: readonly Value[]): boolean => isWanted(value, wanted);
    const among = terms.operation({ key, pure: true, apply, isTotal: () => true, range: () => BOOLEANS }, [leaf]);
    if (leaf.kind === "constant" || !(wanted instanceof ValueSet)) return among;
    return terms.choice(
      leaf,
      [
        { set: wanted.minus(HOLDERS), term: terms.true },
        { set: HOLDERS, term: among },
      ],
      terms.false,
    );
  });
}
