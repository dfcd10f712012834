// Finds the browser that the workbench is tested and measured in.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const findChromium = () =>
  process.env.RULING_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
