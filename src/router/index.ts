// The intent router: `ruling/router`.
export type { WordWeight } from "./classifier/classifier.ts";
export { type Risk, type Route, type RouteDecision, type RouteRequest, routeDecisionSchema, routeRequestSchema } from "./contract.ts";
export type { Example } from "./examples.ts";
export { type RouterReport, type Share, type TestExample, testRouter } from "./report.ts";
export { type TrainOptions, trainRouter } from "./train.ts";
export { loadRouter, type TrainedDecision, type TrainedExplanation, type TrainedRouter } from "./trained.ts";
