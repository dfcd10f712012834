// Writes the search of one table's index, with its loops over columns and words written out.
// It reads the index's own arrays, and leaves to the index each look-up that they do not settle.
import { type RuleIndex, SEVERAL, type Split, UNSPLIT } from "../engine/index.ts";
import { Source } from "./source.ts";

/** Up to this many words, ANDing whole bitsets is quicker than going down the split. */
const MAX_WORDS = 6;

/** The index's method whose result is wanted. `matching` leaves the rules in `found`, and gives their count. */
export type Wanted = "first" | "only" | "matching";

const lowestRule = (mask: string, word: number): string => `${32 * word + 31} - Math.clz32(${mask} & -${mask})`;

function byBitsets(source: Source, { columns, words, bits, classes, found }: RuleIndex, wanted: Wanted): void {
  const starts = columns.map(({ kept }, at) => source.value(`${source.ref(kept)}[${source.ref(classes)}[${at}]]`));
  const masks = Array.from({ length: words }, (_, word) =>
    source.variable(starts.map((start) => `${source.ref(bits)}[${start} + ${word}]`).join(" & ")),
  );
  const result = source.variable(wanted === "matching" ? "0" : "-1");
  for (const [word, mask] of masks.entries()) {
    const rule = lowestRule(mask, word);
    source.line(
      {
        first: `if (${mask} !== 0) return ${rule};`,
        only: `if (${mask} !== 0) { if (${result} >= 0 || (${mask} & (${mask} - 1)) !== 0) return ${SEVERAL}; ${result} = ${rule}; }`,
        matching: `for (; ${mask} !== 0; ${mask} &= (${mask} - 1) | 0) ${source.ref(found)}[${result}++] = ${rule};`,
      }[wanted],
    );
  }
  source.line(`return ${result};`);
}

function bySplit(source: Source, index: RuleIndex, split: Split, wanted: Wanted): void {
  const [tree, hulls, classes] = [split.tree, split.hulls, index.classes].map((array) => source.ref(array));
  const leaf = source.variable(`${split.root}`);
  const unsplit = `if (${leaf} === ${UNSPLIT}) return ${source.ref(index)}.${wanted}();`;
  source.block("for (;;)", () => {
    source.line(`${unsplit} const column = ${tree}[${leaf}]; if (column < 0) break;`);
    source.line(
      `${leaf} = ${tree}[${leaf} + 3 + ((${classes}[column] - ${tree}[${leaf} + 1]) >> ${tree}[${leaf} + 2])];`,
    );
  });
  // A column of few classes is settled by its mask, and one whose cells are all plain ranges by its bounds.
  const misses = index.columns.flatMap(({ classes: { count } }, column) => {
    const own = source.value(`${classes}[${column}]`);
    const [from, to, mask] = [0, 1, 2].map((part) => `${hulls}[hull + ${3 * column + part}]`);
    const outside = [`(${own} - ${from})`, `(${to} - 1 - ${own})`];
    const masked = `(~${mask} << (31 - ${own}))`;
    return count <= 32 ? [masked] : split.maskedColumns.has(column) ? [...outside, masked] : outside;
  });
  const result = source.variable(wanted === "matching" ? "0" : "-1");
  source.block(`for (let at = ${leaf} + 2, end = at + ${tree}[${leaf} + 1]; at < end; at++)`, () => {
    source.line(`const entry = ${tree}[at], rule = entry ^ (entry >> 31), hull = rule * ${3 * index.columns.length};`);
    source.line(`if ((${misses.join(" | ")}) < 0) continue;`);
    source.line(`if (entry < 0 && !${source.ref(split)}.matches(entry, ${classes})) continue;`);
    source.line(
      {
        first: "return rule;",
        only: `if (${result} >= 0) return ${SEVERAL}; ${result} = rule;`,
        matching: `${source.ref(index.found)}[${result}++] = rule;`,
      }[wanted],
    );
  });
  source.line(`return ${result};`);
}

function compiled(write: (source: Source) => void): () => number {
  const source = new Source();
  write(source);
  return source.compile("");
}

/** Its `run` searches for the classes that the index holds. A large index is searched by its own code until it is split. */
export function searchOf(index: RuleIndex, wanted: Wanted): { run(): number } {
  const { columns, words } = index;
  if (words <= MAX_WORDS && columns.length > 0 && columns.every(({ kept }) => !kept.includes(-1)))
    return { run: compiled((source) => byBitsets(source, index, wanted)) };
  const search = {
    run(): number {
      const { split } = index;
      if (split) search.run = compiled((source) => bySplit(source, index, split, wanted));
      return index[wanted]();
    },
  };
  return search;
}

/** The first rules of `found`, or each one's item. A literal is built far quicker than an array of a given length. */
export function listed(source: Source, { found }: RuleIndex, count: string, items?: readonly unknown[]): string {
  const item = (at: string | number): string =>
    items ? `${source.ref(items)}[${source.ref(found)}[${at}]]` : `${source.ref(found)}[${at}]`;
  const list = source.variable(`${count} === 1 ? [${item(0)}] : [${[0, 1].map(item)}]`);
  source.line(`for (let at = 2; at < ${count}; at++) ${list}.push(${item("at")});`);
  return list;
}
