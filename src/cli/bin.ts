#!/usr/bin/env node
// Starts the `ruling` command. It is built as CommonJS, like quick.ts.
//
// Compiling the engine takes longer than starting Node, so the short-lived commands run from cached code.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, extname, join } from "node:path";
import { compileCached } from "../charts/code-cache.ts";
import { quickCommands } from "./quick-commands.ts";

const [command, subject = ""] = process.argv.slice(2);
// V8 caches only the functions that ran, so each command, and each format that `eval` reads, has its own cache.
const use = command === "eval" ? command + (/^\.\w{1,4}$/.exec(extname(subject)) ?? "") : command;
const nodeRequire = createRequire(__filename);
const modules = new Map<string, { exports: object }>();
const saves: (() => void)[] = [];
process.once("exit", (code) => {
  if (code < 2) for (const save of saves) save();
});

/** The file of a module that is worth caching: a part of the bundle, or decimal.js, which every command needs. */
function cachedFileOf(id: string): string | undefined {
  if (id.startsWith("./")) return join(__dirname, id);
  if (id !== "decimal.js") return undefined;
  // `require.resolve` would load Node's resolver for `exports`, which takes longer than decimal.js itself.
  return nodeRequire.resolve
    .paths(id)
    ?.map((folder) => join(folder, id, "decimal.js"))
    .find(existsSync);
}

function requireCached(id: string): unknown {
  // Node applies source maps only to the files that it loads itself.
  const file = process.sourceMapsEnabled ? undefined : cachedFileOf(id);
  if (!file) return nodeRequire(id);
  let module = modules.get(id);
  if (!module) {
    const { run, save } = compileCached(file, join(__dirname, `${use}-${basename(id, extname(id))}`));
    if (save && !process.argv.includes("--help")) saves.push(save);
    module = { exports: {} };
    modules.set(id, module);
    run(module, requireCached);
  }
  return module.exports;
}

if (quickCommands.some((name) => name === command)) requireCached("./quick.cjs");
else void import(/* @vite-ignore */ `./${"cli"}.js`);
