// Runs one operation straight on a database, for someone who has access to the database itself.
import { RulingError } from "../index.ts";
import { admit } from "./admit.ts";
import { perform } from "./commit.ts";
import { asServiceError } from "./errors.ts";
import { operator } from "./keyring.ts";
import type { Operation } from "./operation.ts";
import { Service } from "./service.ts";

const silent = { info() {}, warn() {}, error() {} };

export async function performAsOperator(operation: Operation, input: unknown, database: string): Promise<unknown> {
  const service = await Service.open({ database }, [], silent);
  const key = operator("command line");
  try {
    return await perform(operation, admit(operation, key, input), { service, key });
  } catch (cause) {
    const { status, message } = asServiceError(cause);
    if (status === 500) throw cause;
    throw new RulingError(status === 503 ? "database-unavailable" : "usage", message);
  } finally {
    await service.close();
  }
}
