// The built package: its code cache, its source maps, and which libraries it bundles.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { root, scratch } from "./support.ts";

const node = (cwd: string, ...args: string[]) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
const runModule = (cwd: string, code: string, ...flags: string[]) =>
  node(cwd, ...flags, "--input-type=module", "--eval", code).stdout;

/** A copy of the package with no cached code, whose files a test may change. */
function installed() {
  const folder = scratch({ "package.json": JSON.stringify(manifest) });
  cpSync(join(root, "dist"), join(folder, "dist"), {
    recursive: true,
    filter: (path) => !/\.cache|\.map$|dist.(web|types)$/.test(path.slice(root.length)),
  });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  return folder;
}

function patch(file: string, from: string, to: string) {
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(from, to));
}

test("the command reuses its cached code, but not once its bundle is patched to the same length", () => {
  const folder = installed();
  const dist = join(folder, "dist");
  const divide = () => node(folder, "dist/ruling.cjs", "feel", "1 / 0").stderr;
  const caches = () =>
    readdirSync(dist).flatMap((name) => (name.includes(".cache") ? statSync(join(dist, name)).mtimeMs : []));
  expect(divide()).toContain("division by zero");
  const written = caches();
  expect(written).not.toEqual([]);
  expect(divide()).toContain("division by zero");
  expect(caches()).toEqual(written);

  for (const name of readdirSync(dist))
    if (name.endsWith(".cjs")) patch(join(dist, name), "division by zero", "DIVISION BY ZERO");
  expect(divide()).toContain("DIVISION BY ZERO");
  expect(caches()).toHaveLength(written.length);
}, 30_000);

test("a chart library that is patched to the same length is compiled again", () => {
  const folder = installed();
  const code = `import { renderChart } from "ruling/charts";
    console.log((await renderChart({ rows: [{ k: "a", v: 1 }], output: { svg: true } })).svg);`;
  expect(runModule(folder, code)).toContain("graphics-symbol");
  expect(readdirSync(join(folder, "dist/vendor/.cache/ruling"))).toHaveLength(2);
  patch(join(folder, "dist/vendor/vega/build/vega.min.js"), "graphics-symbol", "GRAPHICS-SYMBOL");
  expect(runModule(folder, code)).toContain("GRAPHICS-SYMBOL");
}, 30_000);

/** The line of source that the first of the package's frames in a stack trace points to. */
function sourceLineOf(stack: string) {
  const [, file, line] = /[\\/](src[\\/]\S+\.ts):(\d+)/.exec(stack)!;
  return readFileSync(join(root, file), "utf8").split("\n")[Number(line) - 1];
}

test("a stack trace points into the TypeScript source, in the library and in the command", () => {
  const code = `import { registerBrand } from "ruling/charts";
    try { registerBrand("bad", { light: { text: "red" } }); } catch (error) { console.log(error.stack); }`;
  expect(sourceLineOf(runModule(root, code, "--enable-source-maps"))).toContain("new RulingError(");

  const spy = join(scratch({ "spy.cjs": "console.error = () => console.log(new Error().stack);" }), "spy.cjs");
  const { stdout } = node(root, "--enable-source-maps", "--require", spy, "dist/ruling.cjs", "feel", "--nonsense");
  expect(sourceLineOf(stdout)).toContain("console.error(");
}, 30_000);

test("every entry can be imported and required, and has types for each way", () => {
  for (const [name, target] of Object.entries(manifest.exports).filter(([, target]) => typeof target === "object")) {
    expect(Object.keys(target), name).toEqual(["types", "module", "module-sync", "require", "default"]);
    expect(name === "." ? manifest.types : manifest.typesVersions["*"][name.slice(2)]?.[0]).toBe(target.types.default);
    const code = `console.log(Object.keys(require("${target.require}")).sort().join());
      import("${target.default}").then((entry) => console.log(Object.keys(entry).join()))`;
    const { stdout, stderr } = node(root, "--eval", code);
    const [required, imported] = stdout.split("\n");
    expect([stderr, required], name).toEqual(["", imported]);
  }
});

test("no dependency is also bundled, except zod", () => {
  const bundled = readdirSync(join(root, "dist"))
    .filter((name) => name.endsWith(".map"))
    .flatMap((name) => JSON.parse(readFileSync(join(root, "dist", name), "utf8")).sources as string[]);
  const isBundled = (name: string) => bundled.some((path) => path.includes(`node_modules/${name}/`));
  expect(Object.keys(manifest.dependencies).filter(isBundled)).toEqual(["zod"]);
});

test("a program's own decimal.js goes in and comes out, and its settings change no answer", () => {
  const code = `import { Decimal } from "decimal.js";
    Decimal.set({ precision: 2, rounding: Decimal.ROUND_UP });
    const ruling = await import("ruling");
    const { value } = ruling.evaluateFeel("x / 3", { x: new Decimal("1.00000000000000000001") }, { exact: true });
    console.log(ruling.Decimal === Decimal, value instanceof Decimal, String(value));`;
  expect(runModule(root, code)).toBe("true true 0.3333333333333333333366666666666667\n");
});
