// A small HTTP load generator. It shares the machine with the server, so it does as little as it can.
import { connect } from "node:net";

/** The bytes of a POST, as Latin-1 text. */
export function post(path, body, headers = {}) {
  const lines = Object.entries({
    host: "localhost",
    "content-type": "application/json",
    ...headers,
    "content-length": body.length,
  });
  return `POST ${path} HTTP/1.1\r\n${lines.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n${body}`;
}

function isWhole(response) {
  const headEnd = response.indexOf("\r\n\r\n");
  if (headEnd < 0) return false;
  const at = response.indexOf("content-length: ");
  if (at < 0 || at > headEnd) return response.endsWith("\r\n0\r\n\r\n");
  return response.length >= headEnd + 4 + Number.parseInt(response.slice(at + 16, at + 26), 10);
}

/**
 * Each connection sends `request(n)`, waits for the answer, and sends the next, until the time or the count is reached.
 * Every answer must have a status of 2xx and hold `expected(n)`.
 */
export async function load({ url, request, expected }, { connections = 64, seconds = Infinity, count = Infinity }) {
  const { hostname: host, port } = new URL(url);
  const latencies = [];
  const start = performance.now();
  let sent = 0;
  function caller(resolve, reject) {
    let [response, number, since] = ["", 0, 0];
    function next() {
      since = performance.now();
      if (sent >= count || since - start >= 1000 * seconds) return resolve(socket.end());
      [response, number] = ["", sent++];
      socket.write(request(number), "latin1");
    }
    function callback(length, buffer) {
      response += buffer.latin1Slice(0, length);
      if (!isWhole(response)) return;
      if (response[9] !== "2" || !response.includes(expected(number)))
        return socket.destroy(new Error(`expected ${expected(number)} in:\n${response}`));
      latencies.push(performance.now() - since);
      next();
    }
    const socket = connect({ host, port, noDelay: true, onread: { buffer: Buffer.alloc(16_384), callback } }, next);
    socket.on("error", reject).on("end", () => reject(new Error("the server closed a connection")));
  }
  await Promise.all(Array.from({ length: connections }, () => new Promise(caller)));
  const rate = (1000 * latencies.length) / (performance.now() - start);
  const sorted = Float64Array.from(latencies).sort();
  return { rate, count: sorted.length, p50: sorted[sorted.length >> 1], p99: sorted[Math.floor(sorted.length * 0.99)] };
}
