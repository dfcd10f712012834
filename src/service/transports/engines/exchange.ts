// One request to another engine's API, and its ways into the catalogue.
import type { FastifyReply, FastifyRequest } from "fastify";
import { didYouMean, listed } from "../../../diagnostics/index.ts";
import { isRecord } from "../../../feel/host/json.ts";
import type { Definition } from "../../definitions/outline.ts";
import { ServiceError } from "../../errors.ts";
import { admit, requirePermission } from "../../operations/admit.ts";
import type { Replies } from "../../operations/catalogue.ts";
import { perform } from "../../operations/commit.ts";
import { listDefinitions } from "../../operations/definitions.ts";
import { deployResources } from "../../operations/deploy-resources.ts";
import { evaluateDecision } from "../../operations/evaluate.ts";
import type { Call, Operation } from "../../operations/operation.ts";
import type { Service } from "../../service.ts";
import type { HttpOptions } from "../http/app.ts";
import { bytesOf, sendFile, sendJson } from "../http/body.ts";
import { callOf } from "../http/call.ts";
import { originOf } from "../http/headers.ts";
import { readJson } from "../read-json.ts";
import { formParts } from "../rest/upload.ts";

export type Answer = Replies["evaluate-decision"];
export type Listed = Replies["list-definitions"]["definitions"][number];

export class Exchange {
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
  private readonly call: Call;
  private readonly options: HttpOptions;

  constructor(service: Service, request: FastifyRequest, reply: FastifyReply, options: HttpOptions) {
    this.request = request;
    this.reply = reply;
    this.call = callOf(service, request, reply);
    this.options = options;
  }

  get params(): Record<string, string> {
    return this.request.params as Record<string, string>;
  }

  get origin(): string {
    return originOf(this.request, this.options);
  }

  bytes(): Buffer {
    return bytesOf(this.request, this.reply);
  }

  /** No bytes at all count as an empty object. */
  async object(): Promise<Record<string, unknown>> {
    const bytes = this.bytes();
    const value = (bytes.length > 0 ? await readJson(bytes, this.call.service.limits) : undefined) ?? {};
    if (isRecord(value)) return value;
    throw new ServiceError("INVALID_DATA", "the body must be a JSON object");
  }

  /** JSON that travels within a string of the body. */
  async parse(text: string, what: string): Promise<unknown> {
    try {
      return await readJson(Buffer.from(text), this.call.service.limits);
    } catch (cause) {
      const { code, message, details } = this.call.service.report(cause);
      throw new ServiceError(code === "INVALID_JSON" ? "INVALID_DATA" : code, `${what}: ${message}`, details);
    }
  }

  /** A form's text fields, and its files, which must all be DMN. A misspelt tenant's field would deploy for every tenant. */
  async deployment(
    known: readonly string[],
  ): Promise<{ fields: Map<string, string>; resources: { name: string; source: string }[] }> {
    const parts = await formParts(this.bytes(), this.request.headers["content-type"] ?? "");
    const resources = parts.flatMap(({ file, text }) => (file ? { name: file, source: text } : []));
    if (resources.length === 0) throw new ServiceError("INVALID_DATA", "the form has no file to deploy");
    const unknown = parts.find(({ name, file }) => !file && !known.includes(name))?.name.slice(0, 100);
    if (unknown !== undefined) {
      const hint = didYouMean(unknown, known) ?? `the fields are ${known.join(", ")}, and a file needs a file name`;
      throw new ServiceError("INVALID_DATA", `the form has the unknown field ${JSON.stringify(unknown)}; ${hint}`);
    }
    const other = resources.find(({ name }) => !/\.dmn(?:11\.xml)?$/i.test(name));
    if (other)
      throw new ServiceError(
        "INVALID_MODEL",
        `nothing was deployed: Ruling runs decisions alone, and ${other.name} is no .dmn file`,
      );
    return { fields: new Map(parts.flatMap(({ name, file, text }) => (file ? [] : [[name, text]]))), resources };
  }

  perform<Name extends keyof Replies>(operation: Operation & { name: Name }, input: object): Promise<Replies[Name]> {
    const { key } = this.call;
    requirePermission(operation, key);
    return perform(operation, admit(operation, key, input), this.call) as Promise<Replies[Name]>;
  }

  /** The originals' replies have no place for the id of the record in the log, so it goes into a header. */
  async evaluate(
    { model, number, version, active }: Definition,
    request: { inputs: object; decision?: string | string[]; service?: string; trace?: boolean },
  ): Promise<Answer> {
    const { inputs, decision, service, trace } = request;
    const input = { model, version: active ? undefined : number, inputs, decision, service, trace };
    const answer = await this.perform(evaluateDecision, input);
    if (answer.version !== version)
      throw new ServiceError("BUSY", "another version went live during the call; try again");
    this.reply.header("ruling-evaluation-id", answer.id);
    return answer;
  }

  /** To the originals' callers a success means that the files are live, so files that must wait are a refusal. */
  async deploy(request: object): Promise<Replies["deploy-resources"]> {
    const result = await this.perform(deployResources, request);
    if (result.waiting === undefined) return result;
    const stored = listed(result.definitions.map(({ model, number }) => `version ${number} of "${model}"`));
    throw new ServiceError("FORBIDDEN", `stored as ${stored}, but nothing went live: ${result.waiting}`);
  }

  /** All the pages. */
  async definitions(filter: { decision?: string; history?: boolean }): Promise<Listed[]> {
    const pages: Listed[][] = [];
    let after: string | undefined;
    do {
      const page = await this.perform(listDefinitions, { ...filter, limit: 1000, after });
      pages.push(page.definitions);
      after = page.nextCursor;
    } while (after !== undefined);
    return pages.flat();
  }

  json(value: unknown, status = 200): void {
    sendJson(this.reply.code(status), value);
  }

  xml(text: string, type: string): void {
    sendFile(this.reply, `${type}; charset=utf-8`, text);
  }
}
