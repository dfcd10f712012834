// What the service is measured against: a Fastify route that does nothing, two that call Zen and log nothing,
// and one that calls Zen and logs to the SQLite file named by the first argument.
import Fastify from "fastify";
import Database from "libsql";
import { generateTable, priceFromZen } from "../tables/generate.js";
import { compileZen } from "../tables/zen.js";

const { evaluate, evaluateBatch } = compileZen(generateTable(1000, "FIRST").zen);

/** The requests that arrive in one turn of the event loop share a call of `evaluateBatch`. */
let waiting = [];
function evaluateTogether(input, callback) {
  if (waiting.push({ input, callback }) > 1) return;
  setImmediate(async () => {
    const batch = waiting;
    waiting = [];
    const responses = await evaluateBatch(batch.map((each) => each.input));
    for (const [index, each] of batch.entries()) each.callback(responses[index]);
  });
}

const database = new Database(process.argv[2]);
database.exec("pragma journal_mode = wal; pragma synchronous = full; create table log (id, time, inputs, outputs)");
const insert = database.prepare("insert into log values (?, ?, ?, ?)");
const commit = database.transaction((calls) => {
  for (const { inputs, response } of calls)
    insert.run(crypto.randomUUID(), Date.now(), JSON.stringify(inputs), JSON.stringify(priceFromZen(response)));
});

let unlogged = [];
const logging = (inputs, callback) => (response) => {
  if (unlogged.push({ inputs, response, callback }) > 1) return;
  setImmediate(() => {
    const calls = unlogged;
    unlogged = [];
    commit(calls);
    for (const each of calls) each.callback(each.response);
  });
};

// Fastify's docs advise a response schema for speed. Handlers that are not `async` save it a promise.
const object = (properties) => ({ type: "object", properties });
const responds = (properties) => ({ schema: { response: { 200: object(properties) } } });
const priced = responds({ outputs: object({ price: { type: "number", nullable: true } }) });
const answer = (reply) => (response) => void reply.send({ outputs: { price: priceFromZen(response) } });

const app = Fastify();
app.post("/empty", responds({}), (_, reply) => void reply.send({}));
app.post("/zen", priced, ({ body }, reply) => void evaluate(body.inputs).then(answer(reply)));
app.post("/zen-batch", priced, ({ body }, reply) => evaluateTogether(body.inputs, answer(reply)));
app.post("/zen-log", priced, ({ body }, reply) => evaluateTogether(body.inputs, logging(body.inputs, answer(reply))));
console.log(JSON.stringify({ url: await app.listen({ port: 0, host: "127.0.0.1" }) }));
