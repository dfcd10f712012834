// What the service is measured against: a Fastify route that does nothing, and one that calls Zen and logs nothing.
import Fastify from "fastify";
import { generateTable, priceFromZen } from "../tables/generate.js";
import { zen } from "../tables/zen.js";

const decision = new zen.ZenEngine().createDecision(generateTable(1000, "FIRST").zen);
const app = Fastify();
app.post("/empty", async () => ({}));
app.post("/zen", async ({ body }) => ({ outputs: { price: priceFromZen(await decision.evaluate(body.inputs)) } }));
console.log(JSON.stringify({ url: await app.listen({ port: 0, host: "127.0.0.1" }) }));
