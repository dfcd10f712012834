// The two jobs that `ruling batch` is measured against: copying a CSV file row by row, and evaluating its rows on Zen.
import { createReadStream, createWriteStream, readFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import Papa from "papaparse";

const IN_FLIGHT = 64;
const [input, output, graph] = process.argv.slice(2);
const decision = graph && new (await import("../tables/zen.js")).zen.ZenEngine().createDecision(readFileSync(graph));

async function addPrices(rows) {
  let next = 0;
  const lane = async () => {
    while (next < rows.length) {
      const row = rows[next++];
      const [id, region, tier, amount, age, member] = row;
      const inputs = { region, tier, amount: Number(amount), age: Number(age), member: member === "true" };
      row.push(id === "id" ? "price,error" : `${(await decision.evaluate(inputs)).result.price ?? ""},`);
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
}

async function* copy(texts) {
  const parser = new Papa.Parser({ delimiter: ",", newline: "\n", fastMode: false });
  let rest = "";
  for await (const text of texts) {
    const { data, meta } = parser.parse(rest + text, 0, true);
    rest = (rest + text).slice(meta.cursor);
    if (decision) await addPrices(data);
    let lines = "";
    for (const row of data) lines += `${row.join(",")}\n`;
    yield lines;
  }
}

const start = performance.now();
await pipeline(createReadStream(input, "utf8"), copy, createWriteStream(output, { flush: true }));
console.log(performance.now() - start);
