// JSON that keeps every digit. It is a module of its own so that the first view does not load the engine.
export { parseJson as parse, stringifyJson as stringify } from "ruling";
