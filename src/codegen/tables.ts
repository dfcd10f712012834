// Writes a decision table: a small one as comparisons, and a large one as a look-up in the engine's index.

import { evaluator, indexed, type LookUp, lookUpOf, OTHER_CLASS, type RuleIndex, SEVERAL } from "../engine/index.ts";
import { Decimal } from "../feel/values/number.ts";
import { kindBits, type Value } from "../feel/values/value.ts";
import { applyColumnCheck, type OutputColumn, type Table } from "../resolve/index.ts";
import { cellTests, classOf, standIn } from "./cells.ts";
import { Choice } from "./choice.ts";
import { declare, type Generator, inferred, write } from "./generator.ts";
import { type Known, ofValues, WHOLE } from "./known.ts";
import { listed, searchOf, type Wanted } from "./lookups.ts";
import { constantOperand, named, type Operand } from "./operand.ts";
import { writeTests } from "./operators.ts";
import { applied, settled } from "./runtime.ts";
import { paying, type Source, Unsupported } from "./source.ts";
import { checked, listOf, recordOf } from "./structures.ts";
import { templatesOf } from "./templates.ts";

/** Up to this many rules, comparisons are quicker than the index. */
const MAX_COMPARED_RULES = 16;
/** The rules that match are the bits of an integer, unless only the first counts. */
const MAX_MASK_RULES = 30;
const MAX_REMEMBERED_MASKS = 4096;

/** The rules that match: the one that decides or -1, the bits of a mask, or so many in the index's `found`. */
type Hits = { rule: string } | { mask: string } | { index: RuleIndex; count: string };

const rulesIn = (mask: number): number[] =>
  Array.from({ length: 32 - Math.clz32(mask) }, (_, rule) => rule).filter((rule) => (mask >> rule) & 1);

export function writeTable(generator: Generator, table: Table): Operand {
  const { source } = generator;
  const {
    inputs,
    source: { rules },
  } = table;
  const columns = inputs.map(({ value, check }) => checked(source, write(generator, value), check, applyColumnCheck));
  source.steps += 100 + (20 + (rules.length >> 7)) * inputs.length;
  const found = rules.length > MAX_COMPARED_RULES ? lookUpOf(table, evaluator) : undefined;
  return resultOf(
    generator,
    table,
    found ? lookUp(generator, table, found, columns) : compare(generator, table, columns),
  );
}

function lookUp({ source }: Generator, table: Table, { index, axes }: LookUp, columns: readonly Operand[]): Hits {
  const classes: string[] = [];
  for (const [column, operand] of columns.entries()) {
    const own = index.columns[column];
    const valueClass = source.value(classOf(source, standIn(source, operand, own.classes), operand, own.classes));
    const axis = axes[column];
    if (axis) source.bailIf(`${valueClass} < ${axis.first} || ${valueClass} >= ${axis.end}`);
    else if (own.classes.axes.length > 0 && !table.inputs[column].isLoose)
      source.bailIf(`${valueClass} === ${OTHER_CLASS}`);
    classes.push(valueClass);
  }
  for (const [column, valueClass] of classes.entries())
    source.line(`${source.ref(index.classes)}[${column}] = ${valueClass};`);
  const search = (wanted: Wanted): string => source.value(`${source.ref(searchOf(index, wanted))}.run()`);
  if (table.hitPolicy === "FIRST") return { rule: search("first") };
  if (table.hitPolicy !== "UNIQUE") {
    source.steps += 8 * table.source.rules.length;
    return { index, count: search("matching") };
  }
  const rule = search("only");
  source.bailIf(`${rule} === ${SEVERAL}`);
  return { rule };
}

function compare(generator: Generator, table: Table, columns: readonly Operand[]): Hits {
  const { source } = generator;
  const {
    inputs,
    hitPolicy,
    source: { rules },
  } = table;
  const isFirst = hitPolicy === "FIRST";
  if (rules.length > MAX_MASK_RULES && !isFirst && hitPolicy !== "UNIQUE") throw new Unsupported();
  const { index } = indexed(table);
  const tests = columns.map((operand, column) =>
    cellTests(
      source,
      operand,
      index.columns[column].classes,
      inputs[column].formulas.size > 0 || !!inputs[column].isLoose,
    ),
  );
  const isMask = !isFirst && hitPolicy !== "UNIQUE";
  const [result, label] = [source.variable(isMask ? "0" : "-1"), source.name()];

  /** The formulas of a rule run only once its constant cells, and the formulas before them, have passed. */
  function matching(rule: number, from: number): void {
    const column = inputs.findIndex(({ formulas, cellOfRule }, at) => at >= from && formulas.has(cellOfRule[rule]));
    if (column < 0) {
      if (isMask) source.line(`${result} |= ${1 << rule};`);
      else
        source.line(
          isFirst ? `${result} = ${rule}; break ${label};` : `if (${result} >= 0) return; ${result} = ${rule};`,
        );
      return;
    }
    const { formulas, cellOfRule } = inputs[column];
    const passed = writeTests(generator, columns[column], formulas.get(cellOfRule[rule])!, true);
    source.block(`if (${passed.code()} === true)`, () => matching(rule, column + 1));
  }
  source.block(`${label}:`, () => {
    for (const rule of rules.keys()) {
      const conditions = inputs
        .map(({ cells, cellOfRule }, column) => tests[column](cells[cellOfRule[rule]]))
        .filter((each) => each !== "true");
      source.block(`if (${conditions.join(" && ") || "true"})`, () => matching(rule, 0));
    }
  });
  source.steps += isMask ? 20 * rules.length : 0;
  return isMask ? { mask: result } : { rule: result };
}

function resultOf(generator: Generator, table: Table, hits: Hits): Operand {
  const { source } = generator;
  const { outputs, hitPolicy, aggregation, quirks } = table;
  const { results, applyHitPolicy } = indexed(table);
  const { constants, shape } = results;
  const join = (parts: Operand[]): Operand => (shape ? recordOf(source, shape, parts) : parts[0]);
  const hasDefaults = outputs.some(({ defaultValue }) => defaultValue);

  /** The result where no rule matches. */
  function noHit(): Operand {
    const defaults = outputs.map(({ defaultValue }) =>
      defaultValue ? write(generator, defaultValue) : constantOperand(source, null),
    );
    if (hasDefaults && !quirks) return join(defaults);
    if (hasDefaults)
      return named(
        source.defined(source.call(applied, source.ref(quirks!.onNoHit), join(defaults).code(), "null")),
        inferred(table),
      );
    const value = settled(applyHitPolicy([], { of: () => null, fallback: undefined }, undefined));
    if (value === undefined) source.line("return;");
    if (Array.isArray(value) && value.length === 0) return listOf(source, []);
    return constantOperand(source, value ?? null);
  }

  function row(rule: string): Operand {
    if (!constants.includes(undefined))
      return named(source.value(`${source.ref(constants)}[${rule}]`), ofValues(constants as Value[]));
    if (quirks?.reshape) throw new Unsupported();
    return join(outputs.map((column) => cellOf(generator, column, rule)));
  }

  const choice = new Choice(source);
  const isNone = "rule" in hits ? `${hits.rule} < 0` : "mask" in hits ? `${hits.mask} === 0` : undefined;
  const givesList = hitPolicy === "RULE ORDER" || (hitPolicy === "COLLECT" && !aggregation);
  const areConstant = !constants.includes(undefined);
  const constantRows = { of: (_: unknown, rule: number): Value => constants[rule]!, fallback: undefined };

  /** What is known of the result of one rule or more, from what is known of each rule's. */
  function combined(each: Known): Known {
    if (quirks?.ignores || (aggregation && shape)) return inferred(table);
    if (aggregation === "COUNT") return WHOLE;
    if (aggregation === "SUM") return { kinds: kindBits.number, isDouble: false, unit: each.unit };
    return givesList || hitPolicy === "OUTPUT ORDER" ? { kinds: kindBits.list, isDouble: true, item: each } : each;
  }

  function onHits(list: string): Operand {
    const rows = source.value("[]");
    const rule = source.name();
    const each = source.block(`for (const ${rule} of ${list})`, () => {
      const before = source.steps;
      const own = row(rule);
      source.line(`${rows}.push(${own.code()}); ${paying(`${source.steps - before}`)}`);
      source.steps = before;
      return own.known;
    });
    if (givesList && !quirks?.ignores) return named(rows, { ...combined(each), isFresh: true });
    function decide(matched: number[], values: Value[]): Value | undefined {
      // A hit policy asks for the results in the order of the rules.
      let at = 0;
      function of(_: unknown, hit: number): Value {
        at = matched.indexOf(hit, at);
        return values[at];
      }
      return settled(applyHitPolicy(matched, { of, fallback: undefined }, undefined));
    }
    if (quirks?.ignores && hasDefaults) throw new Unsupported();
    return named(source.defined(source.call(decide, list, rows)), combined(each));
  }

  if ("rule" in hits || "mask" in hits) {
    source.block(`if (${isNone})`, () => choice.set(noHit()));
    source.block("else", () => {
      if ("rule" in hits) return choice.set(row(hits.rule));
      if (!areConstant || (quirks?.ignores && hasDefaults))
        return choice.set(onHits(source.value(`${source.ref(rulesIn)}(${hits.mask})`)));
      // The result depends on the mask alone, so the engine's hit policy is asked once for each.
      const remembered: (Value | undefined)[] = [];
      const known = combined(ofValues(constants as Value[]));
      function decide(mask: number): Value | undefined {
        const value = settled(applyHitPolicy(rulesIn(mask), constantRows, undefined));
        if (value instanceof Decimal && aggregation === "SUM") return undefined;
        if (mask < MAX_REMEMBERED_MASKS) remembered[mask] = value;
        return value;
      }
      const result = source.defined(`${source.ref(remembered)}[${hits.mask}] ?? ${source.ref(decide)}(${hits.mask})`);
      choice.set(
        named(result, aggregation === "SUM" && !shape && !quirks?.ignores ? { ...known, isDouble: true } : known),
      );
    });
    return choice.result();
  }
  const isDirect = givesList && areConstant && !quirks?.ignores;
  source.block(`if (${hits.count} === 0)`, () => choice.set(noHit()));
  source.block("else", () => {
    const list = listed(source, hits.index, hits.count, isDirect ? constants : undefined);
    choice.set(isDirect ? named(list, { ...combined(ofValues(constants as Value[])), isFresh: true }) : onHits(list));
  });
  return choice.result();
}

/** One output of the rule whose number `rule` holds. Formulas that are alike are written once. */
function cellOf(generator: Generator, { cells, formulas, cellOfRule }: OutputColumn, rule: string): Operand {
  const { source } = generator;
  const cell = source.value(`${source.ref(cellOfRule)}[${rule}]`);
  const constants = cells.filter((value) => value !== undefined);
  const constant = (): Operand => named(source.value(`${source.ref(cells)}[${cell}]`), ofValues(constants));
  if (formulas.size === 0) return constant();
  const choice = new Choice(source);
  const templates = templatesOf(formulas);
  const templateOfCell = new Int32Array(cells.length).fill(-1);
  source.block(`switch (${source.ref(templateOfCell)}[${cell}])`, () => {
    for (const [index, { expr, numbers, cells: own }] of templates.entries()) {
      for (const each of own) templateOfCell[each] = index;
      source.block(`case ${index}:`, () => {
        let inner = generator;
        for (const [local, byCell] of numbers) inner = declare(inner, local, numberOf(source, byCell, cell));
        choice.set(write(inner, expr));
      });
      source.line("break;");
    }
    if (constants.length > 0) source.block("default:", () => choice.set(constant()));
  });
  return choice.result();
}

/** The number that one place of a template has in the cell whose position `cell` holds. */
function numberOf(source: Source, byCell: ReadonlyMap<number, number>, cell: string): Operand {
  const [first, ...others] = new Set(byCell.values());
  if (others.length === 0) return constantOperand(source, first);
  const numbers: number[] = [];
  for (const [at, number] of byCell) numbers[at] = number;
  return named(source.value(`${source.ref(numbers)}[${cell}]`), ofValues(byCell.values()));
}
