// The two jobs that `ruling batch` is measured against: copying a CSV file row by row, and evaluating its rows on Zen.
import { createReadStream, createWriteStream, readFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import Papa from "papaparse";

const [input, output, graph] = process.argv.slice(2);
const compiled = graph && (await import("../tables/zen.js")).compileZen(JSON.parse(readFileSync(graph)));

async function withPrices(lines) {
  const header = lines[0]?.[0] === "id" ? [[...lines[0], "price", "error"]] : [];
  const rows = lines.slice(header.length);
  const responses = await compiled.evaluateBatch(
    rows.map(([, region, tier, amount, age, member]) => ({
      region,
      tier,
      amount: Number(amount),
      age: Number(age),
      member: member === "true",
    })),
  );
  for (const [index, row] of rows.entries()) row.push(responses[index].result.price ?? "", "");
  return [...header, ...rows];
}

function toLines(rows) {
  let lines = "";
  for (const row of rows) lines += `${row.join(",")}\n`;
  return lines;
}

async function* copy(texts) {
  const parser = new Papa.Parser({ delimiter: ",", newline: "\n" });
  let rest = "";
  let pending = "";
  for await (const text of texts) {
    const { data, meta } = parser.parse(rest + text, 0, true);
    rest = (rest + text).slice(meta.cursor);
    // Zen starts on these rows before the last ones are written, so that its threads never wait.
    const previous = pending;
    pending = compiled ? withPrices(data).then(toLines) : toLines(data);
    yield previous;
  }
  yield pending;
}

await pipeline(createReadStream(input, "utf8"), copy, createWriteStream(output, { flush: true }));
