// Writes the sum and the count of a list. Where a loop makes the list for them alone, it is never built.
import { add, Decimal } from "../feel/values/number.ts";
import { kindBits } from "../feel/values/value.ts";
import type { Expr } from "../resolve/index.ts";
import { WHOLE } from "./known.ts";
import { ARITHMETIC_STEPS } from "./numbers.ts";
import { named, type Operand } from "./operand.ts";
import { applied } from "./runtime.ts";
import { paying, type Source } from "./source.ts";

/** Adding an item in whole units is cheap here, and what the closures spend on it is paid with the loop that made it. */
const UNIT_STEPS = 20;

/** The array that holds the list's items: the caller's own, where it is read in place. */
function arrayOf(source: Source, list: Operand): string {
  const array = list.view?.raw ?? list.code();
  source.bailIf(`${array} === null`);
  return array;
}

/** Writes `start`, and then `step` for each item of the list that `expr` gives. */
function fold(source: Source, expr: Expr, list: Operand, start: string, step: (item: string) => string): void {
  const { gathering } = list;
  if (gathering?.expr === expr) {
    source.rewrite(gathering.declaration, start);
    source.rewrite(gathering.push, step(gathering.item));
  } else source.line(`${start} for (const item of ${arrayOf(source, list)}) { ${step("item")} }`);
}

export function counted(source: Source, expr: Expr, list: Operand): Operand {
  if (list.gathering?.expr !== expr) return named(source.value(`${arrayOf(source, list)}.length`), WHOLE);
  const count = source.name();
  fold(source, expr, list, `let ${count} = 0;`, () => `${count}++;`);
  return named(count, WHOLE);
}

/** The sum of an empty list brings a diagnostic, and so goes to the closures. */
export function summed(source: Source, expr: Expr, list: Operand): Operand {
  const [total, unit] = [source.name(), list.known.item?.unit];
  if (unit === undefined) {
    const step = (item: string): string => `${paying(`${ARITHMETIC_STEPS}`)}
      if (typeof ${item} !== "number" && !(${item} instanceof ${source.ref(Decimal)})) return;
      ${total} = ${total} === null ? ${item} : ${source.ref(applied)}(${source.ref(add)}, ${total}, ${item});`;
    fold(source, expr, list, `let ${total} = null;`, step);
    source.bailIf(`${total} === null || ${total} === undefined`);
    return named(total, { kinds: kindBits.number, isDouble: false });
  }
  // Whole numbers of the unit add up exactly while they have at most fifteen digits.
  const size = source.name();
  const step = (item: string): string => `${paying(`${UNIT_STEPS}`)}
    if (typeof ${item} !== "number") return;
    ${total} += Math.round(${item} * ${unit}); ${size} += Math.abs(${item}) * ${unit} + 1;`;
  fold(source, expr, list, `let ${total} = 0, ${size} = 0;`, step);
  source.bailIf(`${size} === 0 || !(${size} < 1e15)`);
  return named(source.value(`${total} / ${unit} + 0`), { kinds: kindBits.number, isDouble: true, unit });
}
