#!/usr/bin/env node
// Starts the `ruling` command. It is built as CommonJS, like quick.ts.
//
// Compiling the engine takes longer than starting Node, so `eval` and `feel` run from cached code.
import { readFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { extname, join } from "node:path";
import { cachedScript } from "../charts/code-cache.ts";

const [command, subject = ""] = process.argv.slice(2);

if (command === "eval" || command === "feel") runQuick();
else void import(/* @vite-ignore */ `./${"cli"}.js`);

function runQuick(): void {
  const bundle = join(__dirname, "quick.cjs");
  // V8 keeps only the functions that ran, and each format has a reader of its own.
  const use = command === "eval" && /^\.\w{1,4}$/.test(extname(subject)) ? extname(subject).slice(1) : command;
  const cache = join(__dirname, `${use}-${process.arch}-${process.versions.v8}.cache`);
  const source = `(function (exports, require, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`;
  const { script, save } = cachedScript(source, bundle, cache);
  if (save) process.once("exit", (code) => code === 0 && save());

  // The bundle's lazy parts require it back, and must get this instance.
  const require = createRequire(bundle);
  const module = Object.assign(new Module(bundle), { loaded: true });
  require.cache[bundle] = module;
  script.runInThisContext()(module.exports, require, bundle, __dirname);
}
