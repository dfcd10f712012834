// The rows of docs/performance.md, as a suite measured them. They are printed at its end, and `--write` stores them.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { figure, printTable } from "./measure.js";
import { targets } from "./targets.js";

const page = new URL("../docs/performance.md", import.meta.url);
const suite = basename(process.argv[1], ".js");

/** A number, or a figure with a target, as the page shows it. */
export const show = (cell) => `${figure(Number(cell), cell < 100 ? 2 : 3)}${cell.unit ?? ""}`;
export const list = (cells) => cells.map(show).join(", ");
export const column = (rows, name) => rows.map((row) => row[name]);

export function span(cells) {
  const sorted = cells.toSorted((a, b) => a - b);
  return [...new Set([show(sorted[0]), show(sorted.at(-1))])].join(" to ");
}

/**
 * Each result is `[start, text, cells]`: how the name of one of this suite's rows starts, what to state there, and the
 * figures that decide whether its target is met. Targets are printed, and stay out of the page.
 */
export function report(results) {
  const lines = readFileSync(page, "utf8").split("\n");
  const rows = results.map(([start, result, cells]) => {
    const isRow = (line) => line.startsWith(`| ${start}`) && line.endsWith(`| \`${suite}\` |`);
    const count = lines.filter(isRow).length;
    if (count !== 1) throw new Error(`${count} rows of "${suite}" in docs/performance.md start with "${start}".`);
    const index = lines.findIndex(isRow);
    const [name] = lines[index].slice(2).split(" | ");
    const [, target] = Object.entries(targets[suite] ?? {}).find(([words]) => name.startsWith(words)) ?? [];
    const met = cells && ([cells].flat().some(({ missed }) => missed) ? "**missed**" : "yes");
    lines[index] = `| ${name} | ${result} | \`${suite}\` |`;
    return { figure: name, target, result, met };
  });
  printTable("For docs/performance.md", rows);
  if (process.argv.includes("--write")) writeFileSync(page, lines.join("\n"));
}

/** For the page's table that has these rows' columns. It keeps its other rows, and any columns that follow these. */
export function reportGrid(title, rows) {
  printTable(title, rows);
  if (!process.argv.includes("--write")) return;
  const lines = readFileSync(page, "utf8").split("\n");
  const lineOf = (cells) => `| ${cells.join(" | ")} |`;
  const cellsOf = (line) => line.slice(2, -2).split(" | ");
  const header = lines.findIndex((line) => line.startsWith(lineOf(Object.keys(rows[0]))));
  if (header < 0) throw new Error(`No table in docs/performance.md has the columns of "${title}".`);
  let previous = header + 1;
  for (const cells of rows.map(Object.values)) {
    const end = lines.indexOf("", header);
    const found = lines.findIndex((line, at) => at > header && at < end && line.startsWith(lineOf([cells[0]])));
    const others = found < 0 ? cellsOf(lines[header]).fill("") : cellsOf(lines[found]);
    previous = found < 0 ? previous + 1 : found;
    lines.splice(previous, found < 0 ? 0 : 1, lineOf([...cells, ...others.slice(cells.length)]));
  }
  writeFileSync(page, lines.join("\n"));
}
