import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { expect, test } from "vitest";
import { root } from "./support.ts";

// What each part may import, beside itself and `diagnostics`. docs/architecture.md draws the same.
const engine = ["engine", "resolve", "dialects", "agents", "formats", "rows", "model", "feel"];
const library = ["index.ts", "node.ts", ...engine];
const allowed = {
  cli: ["disk", "service", "client", "store", "batch", "charts", "router", "bridges", "verify", "analysis", ...library],
  service: ["client", "disk", "store", "batch", "charts", "router", "bridges", "verify", "analysis", ...library],
  client: ["disk", "zen.ts", ...library],
  store: [],
  batch: ["charts", "analysis", ...library],
  charts: ["rows"],
  router: ["load.ts", ...library],
  bridges: ["agents", "model", "feel"],
  verify: ["analysis", "index.ts", ...engine],
  analysis: ["index.ts", ...engine],
  "zen.ts": ["dialects"],
  "node.ts": ["disk", "zen.ts", ...library],
  disk: ["formats", "rows", "model", "feel"],
  "index.ts": ["load.ts", "codegen", ...engine],
  "load.ts": ["codegen", ...engine],
  codegen: ["engine", "resolve", "dialects", "feel"],
  engine: ["agents", "resolve", "dialects", "model", "feel"],
  resolve: ["dialects", "model", "feel"],
  agents: ["model", "feel"],
  dialects: ["model", "feel"],
  formats: ["rows", "model", "feel"],
  rows: ["feel"],
  model: [],
  feel: [],
  diagnostics: [],
};

const src = join(root, "src");
const files = readdirSync(src, { recursive: true }).filter(
  (file) => file.endsWith(".ts") && !file.endsWith(".test.ts"),
);
const partOf = (file) => file.split(/[\\/]/)[0];

const importsOf = (file) =>
  [...readFileSync(join(src, file), "utf8").matchAll(/(?:from |import\(|import )"(\.[^"]*\.ts)"/g)].map(([, target]) =>
    relative(src, join(src, dirname(file), target)),
  );

test("imports point one way", () => {
  const upward = files.flatMap((file) =>
    importsOf(file)
      .filter((target) => ![partOf(file), "diagnostics", ...allowed[partOf(file)]].includes(partOf(target)))
      .map((target) => `${file} → ${target}`),
  );
  expect(upward).toEqual([]);
});

test("the analysis uses the engine only by its index", () => {
  const inner = files
    .filter((file) => partOf(file) === "analysis")
    .flatMap((file) =>
      importsOf(file)
        .filter((target) => partOf(target) === "engine" && target !== join("engine", "index.ts"))
        .map((target) => `${file} → ${target}`),
    );
  expect(inner).toEqual([]);
});

// Files may import each other only where they are one recursive walk. Each entry holds all the files of one circle.
const recursiveWalks = [
  // A list holds values, and a boxed expression holds boxed expressions.
  /^feel\/values\//,
  /^model\/(?:agent|expression|table)\.ts$/,
  // The term of an expression is made from the terms of its parts.
  /^analysis\/terms\//,
];

test("no files import each other in a circle, not even for types", () => {
  const imports = new Map(files.map((file) => [file, importsOf(file)]));
  const reachable = new Map(
    files.map((file) => {
      const found = new Set(imports.get(file));
      for (const each of found) for (const next of imports.get(each) ?? []) found.add(next);
      return [file, found];
    }),
  );
  const circleOf = (file) => [...reachable.get(file)].filter((other) => reachable.get(other)?.has(file)).sort();
  const circles = new Set(files.map((file) => circleOf(file).join(" ").replaceAll("\\", "/")).filter(Boolean));
  const isAllowed = (circle) => recursiveWalks.some((walk) => circle.split(" ").every((file) => walk.test(file)));
  expect([...circles].filter((circle) => !isAllowed(circle))).toEqual([]);
});

test("one file alone turns text into code", () => {
  const compiling = files.filter((file) => /\beval\(|\bFunction\(/.test(readFileSync(join(src, file), "utf8")));
  expect(compiling).toEqual([join("codegen", "source.ts")]);
});

async function browserBundle(entry) {
  const builtins = [];
  const noteBuiltins = {
    name: "note-builtins",
    enforce: "pre",
    resolveId: (id) => void (id.startsWith("node:") && builtins.push(id)),
  };
  const [{ output }] = await build({
    configFile: false,
    logLevel: "silent",
    plugins: [noteBuiltins],
    build: { write: false, lib: { entry: join(root, "dist", entry), formats: ["iife"], name: "Ruling" } },
  });
  return { code: output[0].code, builtins };
}

test.each(["index.js", "formats.js", "analysis.js"])("%s needs nothing of Node", async (entry) => {
  expect((await browserBundle(entry)).builtins).toEqual([]);
});

test("the engine is under 150 kB gzipped, and runs where code cannot be made from text", async () => {
  const { code } = await browserBundle("index.js");
  expect(gzipSync(code).length).toBeLessThan(150_000);
  expect(code).not.toMatch(/\bFunction\(/);
  const { runInNewContext } = await import("node:vm");
  const loan = readFileSync(join(root, "examples/loan/loan.dmn"), "utf8");
  const applicant = readFileSync(join(root, "examples/loan/applicant.json"), "utf8");
  const script = `${code}; Ruling.loadModel(loan).evaluate(JSON.parse(applicant)).outputs.Offer.instalment`;
  expect(
    runInNewContext(
      script,
      { loan, applicant, TextDecoder, TextEncoder },
      { contextCodeGeneration: { strings: false } },
    ),
  ).toBe(438.59);
});
