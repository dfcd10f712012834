// A result on its way to a face. What a job or a command stored as JSON is passed on as that text.
import { stringifyJson } from "../../index.ts";
import type { Operation } from "../operations/operation.ts";
import type { Service } from "../service.ts";
import { JsonText } from "./runner.ts";

/** A job's result is parsed only where a face must look into it, for a chart. */
export async function resultOfJob(service: Service, operation: Operation, job: string): Promise<unknown> {
  return operation.picture ? service.jobs.result(job) : new JsonText(await service.jobs.text(job));
}

export const jsonOf = (result: unknown): string => (result instanceof JsonText ? result.text : stringifyJson(result));
