// A model to a resolved model, which alone knows what an expression means and what it reads.
export { columnName, moveToRule, placeOfCell } from "./cells.ts";
export { constantTests, constantValue, pointsAndRanges } from "./constants.ts";
export { bottomUp, closureOf, enforcedType, isGiven, namesOf } from "./graph.ts";
export { inferredType, soleKind } from "./infer.ts";
export { type ResolvedModel, resolveModel } from "./model.ts";
export * from "./reads.ts";
export { type Evaluator, locationOf } from "./scope.ts";
export * from "./selection.ts";
export { type Language, type ResolvedExpression, resolveExpression } from "./standalone.ts";
export { rankingOf } from "./tables.ts";
export * from "./tree.ts";
export { applyCheck, applyColumnCheck, passingKinds } from "./type-checks.ts";
export type { Document, Linker } from "./units.ts";
export * from "./usage.ts";
