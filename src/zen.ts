// The entry `ruling/zen`. Importing it lets `loadModel` run GoRules' graphs where it cannot load their dialect itself.
import { supplyZen } from "./dialects/on-demand.ts";
import { zen } from "./dialects/zen/index.ts";

supplyZen(zen);
