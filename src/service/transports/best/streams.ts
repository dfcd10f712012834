// BEST's event streams. Each reads the log from its own position, at the pace of its client.
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { FastifyReply, FastifyRequest } from "fastify";
import { type EventFilter, hasEvent, lastEvent, listEvents } from "../../../store/events.ts";
import type { Key } from "../../access/keyring.ts";
import { ServiceError } from "../../errors.ts";
import type { Service } from "../../service.ts";
import { singleFlight } from "../../single-flight.ts";
import { STALL_MILLISECONDS } from "../http/body.ts";
import { envelopeOf, filterOf, MAX_PAGE_SIZE, readParameters, SEQUENCE_NUMBER, streamParameters } from "./events.ts";

const KEEPALIVE_MILLISECONDS = 15_000;
const MAX_STREAMS_PER_KEY = 200;

/** A client that lags is cut off, since it can open the stream again from the last event that it received. */
const end = (response: ServerResponse): void =>
  void (response.writableLength > 0 ? response.destroy() : response.end());

export class Streams {
  private readonly service: Service;
  /** By the key's id. */
  private readonly responses = new Map<string, Set<ServerResponse>>();
  private isClosed = false;

  constructor(service: Service) {
    this.service = service;
  }

  async open({ key, query, headers }: FastifyRequest, reply: FastifyReply, endpoint: string): Promise<void> {
    const filter = filterOf(key, readParameters(streamParameters, query));
    const { reader } = this.service.database;
    const lastId = String(headers["last-event-id"]);
    const resumes = SEQUENCE_NUMBER.test(lastId) && (await hasEvent(reader, Number(lastId)));
    const after = resumes ? Number(lastId) : await lastEvent(reader);

    const own = this.responses.get(key.id) ?? new Set();
    if (own.size >= MAX_STREAMS_PER_KEY) {
      const message = `this key has ${MAX_STREAMS_PER_KEY} streams open; close one first`;
      throw new ServiceError("RATE_LIMITED", message, { limit: MAX_STREAMS_PER_KEY });
    }
    const response = reply.hijack().raw;
    if (response.destroyed) return;
    this.responses.set(key.id, own.add(response));
    response.on("close", () => own.delete(response) && own.size === 0 && this.responses.delete(key.id));
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    });
    // Any status but 200 would make an EventSource give up for good.
    if (this.isClosed) response.end();
    else this.follow(response, key, filter, after, endpoint);
  }

  close(): void {
    this.isClosed = true;
    for (const own of this.responses.values()) own.forEach(end);
  }

  private follow(
    response: ServerResponse,
    key: Key,
    filter: EventFilter | undefined,
    start: number,
    endpoint: string,
  ): void {
    const { service } = this;
    const { signals, keys, database } = service;
    const ended = new AbortController();
    const isOpen = (): boolean => !response.destroyed && !response.writableEnded;
    let after = start;

    const catchUp = singleFlight(async () => {
      while (filter && isOpen()) {
        const head = await lastEvent(database.reader);
        const rows = await listEvents(database.reader, filter, after, MAX_PAGE_SIZE);
        const isLast = rows.length < MAX_PAGE_SIZE;
        // Moving past the events that did not match keeps the next read short.
        after = Math.max(rows.at(-1)?.seq ?? after, isLast ? head : 0);
        const frames = rows.map((row) => `id: ${row.seq}\ndata: ${JSON.stringify(envelopeOf(row, endpoint))}\n\n`);
        if (frames.length > 0 && isOpen() && !response.write(frames.join(""))) await once(response, "drain", ended);
        if (isLast) return;
        // With SQLite and a quick client nothing above waits, and a long replay would shut all other callers out.
        await nextTurn();
      }
    });
    const onEvents = (): void => void catchUp().catch(() => end(response));
    // During an outage, nobody can tell whether the key was revoked.
    const onTick = (): void => void ((service.isCurrent && keys.isLive(key)) || end(response));
    // A write would start the socket's timer afresh, so a client that has stopped reading gets none.
    const keepalive = setInterval(
      () => isOpen() && response.writableLength === 0 && response.write(": keepalive\n\n"),
      KEEPALIVE_MILLISECONDS,
    );

    signals.on("events", onEvents).on("tick", onTick);
    response.setTimeout(STALL_MILLISECONDS).on("close", () => {
      ended.abort();
      clearInterval(keepalive);
      signals.off("events", onEvents).off("tick", onTick);
    });
    response.flushHeaders();
    onEvents();
  }
}
