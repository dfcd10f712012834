// Seeded tables as boxes of whole numbers, and the models that they spell.
import { seeded } from "../measure.js";

/** How many values a column has: amounts, codes and flags in turn. */
const SIZES = [100_000, 12, 1000, 2, 100, 6];
const sizeOf = (column) => SIZES[column % SIZES.length];
const typeOf = (column) => (sizeOf(column) === 2 ? "boolean" : sizeOf(column) <= 12 ? "string" : "number");
export const whole = (columns) => Array.from({ length: columns }, (_, column) => [0, sizeOf(column)]);
const codes = (from, to) => Array.from({ length: to - from }, (_, at) => `"c${from + at}"`).join(", ");

function cellOf([from, to], column) {
  if (from === 0 && to === sizeOf(column)) return "-";
  if (typeOf(column) !== "number") return typeOf(column) === "string" ? codes(from, to) : String(from === 1);
  return from === 0 ? `< ${to}` : to === sizeOf(column) ? `>= ${from}` : `[${from}..${to})`;
}

export function shuffled(items, random) {
  const all = [...items];
  for (let at = all.length - 1; at > 0; at--) {
    const other = Math.floor(random() * (at + 1));
    [all[at], all[other]] = [all[other], all[at]];
  }
  return all;
}

/** Rules that cover every input once, in no order: the hardest case for a proof that there is no gap. */
export function partition(size, columns) {
  const random = seeded(size + columns);
  const boxes = [whole(columns)];
  while (boxes.length < size) {
    const box = boxes.shift();
    const column = Math.floor(random() * columns);
    const [from, to] = box[column];
    const cut = from + 1 + Math.floor((0.2 + 0.6 * random()) * (to - from - 1));
    if (to - from < 2) boxes.push(box);
    else boxes.push(box.with(column, [from, cut]), box.with(column, [cut, to]));
  }
  return shuffled(boxes, random).map((box) => ({ box, output: Math.floor(random() * 50) }));
}

/** Rules that each test some columns and overlap here and there. `width` is the share of a column that a cell takes. */
export function scattered(size, columns, { tested = 4, width = 1.5 / size ** 0.25, oneSided = false } = {}) {
  const random = seeded(size * columns);
  return Array.from({ length: size }, () => {
    const box = whole(columns);
    for (const column of shuffled([...box.keys()], random).slice(0, tested)) {
      const length = Math.max(1, Math.floor(sizeOf(column) * width * (0.5 + random() / 2)));
      const room = sizeOf(column) - length;
      const from = oneSided ? room * Math.round(random()) : Math.floor(random() * (room + 1));
      box[column] = [from, from + length];
    }
    return { box, output: Math.floor(random() * 50) };
  });
}

export function sourceOf(rules, hitPolicy) {
  const names = rules[0].box.map((_, column) => `in${column}`);
  const inputs = names.map((expression, column) => ({
    expression,
    type_ref: typeOf(column),
    ...(typeOf(column) === "string" && { values: codes(0, sizeOf(column)) }),
  }));
  const rows = rules.map(({ box, output }) => ({ when: box.map(cellOf), then: [String(output)] }));
  return JSON.stringify({
    vdj: "1.0",
    id: "table",
    input_data: names.map((name, column) => ({ name, variable: { name, type_ref: typeOf(column) } })),
    decisions: [
      {
        name: "result",
        required_inputs: names,
        logic: { kind: "decisionTable", hit_policy: hitPolicy, inputs, outputs: [{ name: "result" }], rules: rows },
      },
    ],
  });
}

/** Every pair of rules, compared column by column until one parts them. The cells are parsed already, in one typed array. */
export function pairwise(rules) {
  const width = 2 * rules[0].box.length;
  const ends = Int32Array.from(rules.flatMap(({ box }) => box.flat()));
  return () => {
    const pairs = [];
    for (let a = 0; a < ends.length; a += width) {
      for (let b = a + width; b < ends.length; b += width) {
        let at = 0;
        while (at < width && ends[a + at] < ends[b + at + 1] && ends[b + at] < ends[a + at + 1]) at += 2;
        if (at === width) pairs.push([a / width + 1, b / width + 1]);
      }
    }
    return pairs;
  };
}
