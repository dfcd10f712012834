// Where the service listens, and what it survives while it starts.
import { execFileSync, spawnSync } from "node:child_process";
import dns from "node:dns/promises";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../support.ts";
import { ADMIN, built, launch } from "./harness.ts";

async function silentServer(host: string) {
  const server = createServer().listen(0, host);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { server, port: server.address().port };
}

test("SIGHUP does not end a service that still opens its database", async () => {
  const { server, port } = await silentServer("127.0.0.1");
  const { child, exited, output } = launch(["--database", `postgres://ruling@127.0.0.1:${port}/ruling`]);
  const [socket] = await once(server, "connection");
  child.kill("SIGHUP");
  server.close();
  socket.destroy();
  expect([await exited, output.stderr]).toEqual([2, expect.stringContaining("database")]);
});

// Only Linux has a second loopback address wherever IPv6 is missing.
describe.skipIf(process.platform !== "linux")("localhost with two addresses", () => {
  const SECOND = "127.0.0.2";
  async function onBoth(options = {}, port = 0) {
    const lookup = vi.spyOn(dns, "lookup").mockResolvedValue([{ address: "127.0.0.1" }, { address: SECOND }]);
    const server = await built.createServer({ database: ":memory:", adminKey: ADMIN, logLevel: "silent", ...options });
    onTestFinished(() => server.close());
    const url = await server.listen({ host: "localhost", port }).finally(() => lookup.mockRestore());
    return { server, port: Number(new URL(url).port) };
  }
  const textOf = async (socket) => Buffer.concat(await socket.toArray()).toString();

  test.skipIf(spawnSync("openssl", ["version"]).status !== 0)("both take a new certificate", async () => {
    const cwd = scratch();
    function issue(name: string) {
      const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj";
      execFileSync("openssl", [...request.split(" "), `/CN=${name}`], { cwd, stdio: "pipe" });
      return { cert: readFileSync(join(cwd, "cert")), key: readFileSync(join(cwd, "key")) };
    }
    const { server, port } = await onBoth({ tls: issue("first") });
    const renewed = issue("localhost");
    server.setCertificate(renewed);
    for (const host of ["127.0.0.1", SECOND]) {
      const socket = connectTls({ host, port, ca: renewed.cert, servername: "localhost" });
      socket.write("GET /livez HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n");
      expect(await textOf(socket)).toContain("200 OK");
    }
  });

  test("the second words its refusals, and finishes its requests at the end", async () => {
    const { server, port } = await onBoth();
    expect(await textOf(connect(port, SECOND).end("no HTTP\r\n\r\n"))).toContain("INVALID_REQUEST");
    const body = '{"name":"late","permissions":["evaluate"]}';
    const socket = connect(port, SECOND);
    socket.write(`POST /v1/keys HTTP/1.1\r\nhost: a\r\nx-api-key: ${ADMIN}\r\ncontent-type: application/json\r\n`);
    socket.write(`content-length: ${body.length}\r\n\r\n`);
    await once(server.app.server, "request");
    const closed = server.close();
    setTimeout(() => socket.write(body), 300);
    expect(await textOf(socket)).toContain("201 Created");
    await closed;
  });

  test("a port that another program has on the second is in use", async () => {
    const { port } = await silentServer(SECOND);
    await expect(onBoth({}, port)).rejects.toThrow(`port ${port} is in use`);
  });
});
