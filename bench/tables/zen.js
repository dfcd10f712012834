// GoRules Zen, whose native addon is loaded directly.
import { createRequire } from "node:module";

export const zen = createRequire(import.meta.url)("zen2");
