#!/usr/bin/env node
// Starts the `ruling` command. It is built as CommonJS, like quick.ts.
//
// Compiling the engine takes longer than starting Node, and Node 20 cannot cache compiled modules by itself. So `eval`
// and `feel` keep V8's compiled code beside their bundle, where whoever can change it can change the bundle too.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { extname, join } from "node:path";
import { Script } from "node:vm";

const [command, subject = ""] = process.argv.slice(2);

if (command === "eval" || command === "feel") runQuick();
else void import(/* @vite-ignore */ `./${"cli"}.js`);

function runQuick(): void {
  const bundle = join(__dirname, "quick.cjs");
  // V8 keeps only the functions that ran, and each format has a reader of its own.
  const use = command === "eval" && /^\.\w{1,4}$/.test(extname(subject)) ? extname(subject).slice(1) : command;
  const cache = join(__dirname, `${use}-${process.arch}-${process.versions.v8}.cache`);
  const cachedData = orNothing(() => readFileSync(cache));
  const source = `(function (exports, require, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });

  // V8 rejects code that was compiled under other flags.
  if (!cachedData || script.cachedDataRejected) {
    process.once("exit", (code) => {
      if (code !== 0) return;
      orNothing(() => {
        writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
        renameSync(`${cache}.${process.pid}`, cache);
      });
    });
  }

  // The bundle's lazy parts require it back, and must get this instance.
  const require = createRequire(bundle);
  const module = Object.assign(new Module(bundle), { loaded: true });
  require.cache[bundle] = module;
  script.runInThisContext()(module.exports, require, bundle, __dirname);
}

/** The cache is only a saving: a folder that cannot be read or written does without. */
function orNothing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
