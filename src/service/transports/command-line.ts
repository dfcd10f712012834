// Runs an operation for whoever runs the program, who needs no key, and is told of a failure as by any other command.
import { type Location, RulingError } from "../../diagnostics/index.ts";
import { operator } from "../access/keyring.ts";
import { asServiceError } from "../errors.ts";
import { admit } from "../operations/admit.ts";
import { perform } from "../operations/commit.ts";
import type { Operation } from "../operations/operation.ts";
import { Service } from "../service.ts";

const silent = { info() {}, warn() {}, error() {} };

export function asRulingError(cause: unknown, location: Location = {}): unknown {
  const { status, code, message } = asServiceError(cause);
  if (status === 500) return cause;
  const ownCode = status === 503 ? "database-unavailable" : code === "LIMIT_EXCEEDED" ? "limit-exceeded" : "usage";
  return new RulingError(ownCode, message, location);
}

export async function performAsOperator(operation: Operation, input: unknown, database: string): Promise<unknown> {
  const service = await Service.open({ database }, [], silent);
  const key = operator("command line");
  try {
    return await perform(operation, admit(operation, key, input), { service, key });
  } catch (cause) {
    throw asRulingError(cause);
  } finally {
    await service.close();
  }
}
