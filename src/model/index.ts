// A decision model as plain data: one set of types for every format.
export type * from "./agent.ts";
export type * from "./definitions.ts";
export type * from "./element.ts";
export type * from "./expression.ts";
export type { Position, SourcePart } from "./positions.ts";
export * from "./table.ts";
export type * from "./tests.ts";
