// What the service is measured against: a Fastify route that does nothing, and two that call Zen and log nothing.
import Fastify from "fastify";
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

// Fastify's docs advise a response schema for speed. Handlers that are not `async` save it a promise.
const object = (properties) => ({ type: "object", properties });
const responds = (properties) => ({ schema: { response: { 200: object(properties) } } });
const priced = responds({ outputs: object({ price: { type: "number", nullable: true } }) });
const answer = (reply) => (response) => void reply.send({ outputs: { price: priceFromZen(response) } });

const app = Fastify();
app.post("/empty", responds({}), (_, reply) => void reply.send({}));
app.post("/zen", priced, ({ body }, reply) => void evaluate(body.inputs).then(answer(reply)));
app.post("/zen-batch", priced, ({ body }, reply) => evaluateTogether(body.inputs, answer(reply)));
console.log(JSON.stringify({ url: await app.listen({ port: 0, host: "127.0.0.1" }) }));
