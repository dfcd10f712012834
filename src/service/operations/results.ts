// Operations that tell how work which was accepted earlier has ended.
import * as z from "zod";
import { readCommand } from "../../store/commands.ts";
import { countPartsLeft, readJob } from "../../store/jobs.ts";
import type { Status } from "../../store/tables.ts";
import { ServiceError } from "../errors.ts";
import { JsonText } from "../jobs/json-text.ts";
import { anyObject, failure, label, status } from "../schemas.ts";
import { query } from "./operation.ts";

const ending = {
  status,
  result: anyObject("Once it has succeeded: what the operation gives.").optional(),
  error: failure.optional().describe("Once it has failed: why."),
};

function withEnding(fields: object, { status, result }: { status: Status; result: string | null }): object {
  if (result === null) return { ...fields, status };
  const name = status === "failed" ? "error" : "result";
  return new JsonText(`${JSON.stringify({ ...fields, status }).slice(0, -1)},"${name}":${result}}`);
}

export const getResult = query({
  name: "get-result",
  description: "Tells how a command that this key sent has ended. Give exactly one of id and correlationId.",
  needs: [],
  only: "best",
  input: z
    .strictObject({
      id: label(256).optional().describe("The command's id."),
      correlationId: label(256).optional().describe("Stands for the latest command under this correlation."),
    })
    .refine(
      ({ id, correlationId }) => (id === undefined) !== (correlationId === undefined),
      "give exactly one of id and correlationId",
    ),
  output: z.object({ id: z.string(), correlationId: z.string(), type: z.string(), ...ending }),
  async read({ id, correlationId }, { service, key }) {
    const command = await readCommand(service.database.reader, key.id, { id, correlation: correlationId });
    if (!command) throw new ServiceError("RESULT_NOT_FOUND", "this key has sent no such command, or it was refused");
    return withEnding({ id: command.id, correlationId: command.correlation, type: command.type }, command);
  },
});

export const getJob = query({
  name: "get-job",
  description: "Gives the progress, and then the result, of a job that this key started. A job is kept for a day.",
  needs: [],
  only: "rest",
  route: { method: "GET", path: "/v1/jobs/{id}", id: "id" },
  input: z.strictObject({ id: label().describe("From a reply with status 202.") }),
  output: z.object({ id: z.string(), operation: z.string(), parts: z.int(), partsDone: z.int(), ...ending }),
  async read({ id }, { service, key }) {
    const { reader } = service.database;
    const left = await countPartsLeft(reader, id);
    const job = await readJob(reader, id);
    if (job?.key_id !== key.id)
      throw new ServiceError("JOB_NOT_FOUND", "this key has started no such job in the last day");
    const partsDone = job.status === "succeeded" ? job.parts : job.parts - left;
    return withEnding({ id, operation: job.kind, parts: job.parts, partsDone }, job);
  },
});
