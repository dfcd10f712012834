// BEST's event log, and its stream. An event's id is its place in the log, so a stream can resume on any replica.
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import * as z from "zod";
import { type EventFilter, hasEvent, lastEvent, listEvents } from "../../store/events.ts";
import type { StoredEvent } from "../../store/tables.ts";
import { fromQueryString, validate } from "../admit.ts";
import { ServiceError } from "../errors.ts";
import { shared } from "../fresh.ts";
import type { Key } from "../keyring.ts";
import type { Service } from "../service.ts";
import { instant, isoTime, label } from "../shapes.ts";
import { kebabCase, SCHEMA_VERSION } from "./documents.ts";

const SOURCE = "urn:ruling";
const PLACE = /^[1-9]\d{0,14}$/;
const LARGEST_PAGE = 1000;
const KEEPALIVE_MILLISECONDS = 15_000;
const STREAMS_A_KEY = 200;

const streamParameters = z.object({
  type: label().optional(),
  correlationId: label(256).optional(),
  source: label(2000).optional(),
});

const listParameters = streamParameters.extend({
  from: instant.optional(),
  to: instant.optional(),
  limit: z.int().min(1).optional(),
  after: z.string().regex(PLACE, "expected an earlier nextCursor").optional(),
});

const read = <Value>(schema: z.ZodType<Value>, query: unknown): Value =>
  validate(schema, fromQueryString(schema, query), "INVALID_PARAMETER");

/** Undefined where no event can match. */
function filterOf(key: Key, parameters: z.infer<typeof listParameters>): EventFilter | undefined {
  const { type, correlationId, source = SOURCE, from, to } = parameters;
  if (source !== SOURCE) return undefined;
  return {
    key: key.id,
    audits: key.permissions.includes("read-log") ? (key.models ?? "all") : [],
    type,
    correlation: correlationId,
    from: from === undefined ? undefined : Date.parse(from),
    to: to === undefined ? undefined : Date.parse(to),
  };
}

function envelopeOf({ seq, type, time, correlation, data }: StoredEvent, endpoint: string): object {
  return {
    specversion: "1.0",
    id: String(seq),
    source: SOURCE,
    type,
    datacontenttype: "application/json",
    dataschema: `${endpoint}/events/${kebabCase(type)}/${SCHEMA_VERSION}`,
    time: isoTime(time),
    correlationid: correlation ?? undefined,
    data: JSON.parse(data),
  };
}

export async function eventPage(service: Service, key: Key, query: unknown, endpoint: string): Promise<object> {
  const parameters = read(listParameters, query);
  const limit = Math.min(parameters.limit ?? 100, LARGEST_PAGE);
  const filter = filterOf(key, parameters);
  const rows = filter
    ? await listEvents(service.database.reader, filter, Number(parameters.after ?? 0), limit + 1)
    : [];
  return {
    events: rows.slice(0, limit).map((row) => envelopeOf(row, endpoint)),
    nextCursor: rows.length > limit ? String(rows[limit - 1].seq) : undefined,
  };
}

export class Streams {
  private readonly service: Service;
  private readonly open = new Map<ServerResponse, string>();

  constructor(service: Service) {
    this.service = service;
  }

  /** Checks the request, and gives the function that takes over its response. */
  async prepare(
    key: Key,
    query: unknown,
    lastId: unknown,
    endpoint: string,
  ): Promise<(response: ServerResponse) => void> {
    const filter = filterOf(key, read(streamParameters, query));
    if ([...this.open.values()].filter((id) => id === key.id).length >= STREAMS_A_KEY)
      throw new ServiceError("RATE_LIMITED", `this key has ${STREAMS_A_KEY} streams open; close one first`);
    const { reader } = this.service.database;
    const resumes = typeof lastId === "string" && PLACE.test(lastId) && (await hasEvent(reader, Number(lastId)));
    const after = resumes ? Number(lastId) : await lastEvent(reader);
    return (response) => this.follow(response, key, filter, after, endpoint);
  }

  close(): void {
    for (const response of this.open.keys()) response.end();
  }

  private follow(
    response: ServerResponse,
    key: Key,
    filter: EventFilter | undefined,
    start: number,
    endpoint: string,
  ): void {
    if (response.destroyed) return;
    const { signals, keys, database } = this.service;
    const ended = new AbortController();
    const isOpen = (): boolean => !ended.signal.aborted && !response.writableEnded;
    let after = start;

    const catchUp = shared(async () => {
      while (filter && isOpen()) {
        const head = await lastEvent(database.reader);
        const rows = await listEvents(database.reader, filter, after, LARGEST_PAGE);
        const isLast = rows.length < LARGEST_PAGE;
        // Moving past the events that did not match keeps the next read short.
        after = Math.max(rows.at(-1)?.seq ?? after, isLast ? head : 0);
        const frames = rows.map((row) => `id: ${row.seq}\ndata: ${JSON.stringify(envelopeOf(row, endpoint))}\n\n`);
        if (frames.length > 0 && isOpen() && !response.write(frames.join(""))) await once(response, "drain", ended);
        if (isLast) return;
      }
    });
    // Ended, a stream is opened again by its client, from the last event that it had.
    const onEvents = (): void => void catchUp().catch(() => response.end());
    const onTick = (): void => void (keys.isLive(key) || response.end());
    const keepalive = setInterval(() => isOpen() && response.write(": keepalive\n\n"), KEEPALIVE_MILLISECONDS);

    signals.on("events", onEvents).on("tick", onTick);
    this.open.set(response, key.id);
    response.on("close", () => {
      ended.abort();
      clearInterval(keepalive);
      signals.off("events", onEvents).off("tick", onTick);
      this.open.delete(response);
    });
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    });
    response.flushHeaders();
    onEvents();
  }
}
