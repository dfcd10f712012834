// The files that the assistant's router ships with: its words, its policy and its trained classifiers.
import { RulingError } from "../../diagnostics/index.ts";

function readFromPackage(name: string): Uint8Array {
  try {
    // The built chunks lie one folder below the package's root, and this source file three.
    const root = import.meta.url.endsWith(".ts") ? "../../../" : "../";
    // Importing node:fs would load its streams and promises too, which takes a tenth of the router's start.
    return process.getBuiltinModule("node:fs").readFileSync(new URL(`${root}assets/router/${name}`, import.meta.url));
  } catch (error) {
    const message = `the router's file ${name} cannot be read: ${(error as Error).message}`;
    const hint = 'in a bundle, add "module" to the conditions of the bundler, which then includes the file';
    throw new RulingError("usage", message, {}, hint);
  }
}

let read = readFromPackage;

export const readAsset = (name: string): Uint8Array => read(name);

export function supplyAssets(reader: typeof readAsset): void {
  read = reader;
}
