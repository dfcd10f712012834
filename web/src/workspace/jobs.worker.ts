// The worker that does the long work on a draft. Values cross as JSON, which keeps every digit.
import {
  type Definitions,
  type Inputs,
  type LoadOptions,
  loadModel,
  type Model,
  parseJson,
  stringifyJson,
} from "ruling";
import { checkModel, jsonSchemas, type WhyNotOptions, whyNot } from "ruling/analysis";
import { ZEN } from "../../../src/model/jdm.ts";
import { type Call, passesAt, problemsAt, type TablePlace } from "../tables/matches.ts";
import { runTrial } from "../trial/run.ts";

const tasks = {
  check: (model: Model, _request: object) => checkModel(model),
  schema: (model: Model, _request: object) => jsonSchemas(model).inputs,
  whyNot: (model: Model, { inputs, ...question }: WhyNotOptions & { inputs: Inputs }) =>
    whyNot(model, inputs, question),
  trial: (model: Model, { inputs, timeZone }: { inputs: Inputs; timeZone?: string }) =>
    runTrial(model, inputs, timeZone),
  /** The cells cross as one text, with a line of digits for each rule, since the page reads that at once. */
  marks: (model: Model, { place, call }: { place: TablePlace; call?: Call }) => ({
    problems: problemsAt(model, place),
    passes: (call && passesAt(model, place, call))?.map((cells) => cells.map(Number).join("")).join("\n"),
  }),
};

export type Tasks = typeof tasks;
export type Reply = { result: string } | { error: string };

export interface Job {
  task: keyof Tasks;
  definitions: Definitions;
  options: LoadOptions;
  request: string;
}

addEventListener("message", async ({ data: { task, definitions, options, request } }: MessageEvent<Job>) => {
  try {
    // An imported model may be a GoRules graph too.
    if (definitions.expressionLanguage === ZEN || definitions.imports.length > 0) await import("ruling/zen");
    const result = tasks[task](loadModel(definitions, options), parseJson(request) as never);
    postMessage({ result: stringifyJson(result) } satisfies Reply);
  } catch (error) {
    postMessage({ error: (error as Error).message } satisfies Reply);
  }
});
