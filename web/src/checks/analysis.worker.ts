// The worker that checks a draft and answers "why not". Values cross as JSON, which keeps every digit.
import {
  type Definitions,
  type Inputs,
  type LoadOptions,
  loadModel,
  type Model,
  parseJson,
  stringifyJson,
} from "ruling";
import { checkModel, type WhyNotOptions, whyNot } from "ruling/analysis";

const tasks = {
  check: (model: Model, _request?: undefined) => checkModel(model),
  whyNot: (model: Model, { inputs, ...question }: WhyNotOptions & { inputs: Inputs }) =>
    whyNot(model, inputs, question),
};

export type Tasks = typeof tasks;
export type Reply = { result: string } | { error: string };

export interface Job {
  task: keyof Tasks;
  definitions: Definitions;
  options: LoadOptions;
  request: string;
}

addEventListener("message", ({ data: { task, definitions, options, request } }: MessageEvent<Job>) => {
  try {
    const result = tasks[task](loadModel(definitions, options), parseJson(request) as never);
    postMessage({ result: stringifyJson(result) } satisfies Reply);
  } catch (error) {
    postMessage({ error: (error as Error).message } satisfies Reply);
  }
});
