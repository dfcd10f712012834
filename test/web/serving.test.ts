// How the service hands out the page. These need no browser.
import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { clientOf, start } from "../service/harness.ts";
import { root } from "../support.ts";
import { isBuilt } from "./browser.ts";

describe.skipIf(!isBuilt)("the workbench's files (needs npm run build)", () => {
  test("each view is served with no key, under a policy with a fresh nonce", async () => {
    const anybody = clientOf((await start(":memory:")).url, "");
    const nonces = new Set();
    for (const path of ["/", "/models/a/logic/b", "/log/1", "/keys"]) {
      const { status, headers, text } = await anybody.send("GET", path);
      const policy = headers.get("content-security-policy")!;
      const [, nonce] = /'nonce-([^']+)'/.exec(policy)!;
      nonces.add(nonce);
      expect(status).toBe(200);
      expect(text).toContain(`nonce="${nonce}"`);
      expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
      expect(policy).not.toMatch(/unsafe-inline|unsafe-eval|https?:|\*/);
    }
    expect(nonces.size).toBe(4);
    expect((await anybody.send("GET", "/v1/models")).status).toBe(401);
    expect((await anybody.send("GET", "/v1/nothing")).status).toBe(404);
  });

  test("files are compressed, cached for good, and only the page's own", async () => {
    const { send } = await start(":memory:");
    const [script] = /\/assets\/[^"]+\.js/.exec((await send("GET", "/")).text)!;
    const [packed, plain] = await Promise.all(
      ["gzip", "gzip;q=0"].map((each) => send("GET", script, undefined, { "accept-encoding": each })),
    );
    expect([packed, plain].map(({ headers }) => headers.get("content-encoding"))).toEqual(["gzip", null]);
    expect(packed.text).toBe(plain.text);
    expect(packed.headers.get("cache-control")).toContain("immutable");
    expect((await send("GET", "/assets/..%2F..%2Fserver.js")).status).toBe(404);
    expect((await send("GET", "/assets/licences.txt")).text).toMatch(/dmn-js.*watermark must stay fully visible/s);
  });

  test("a public address with a path becomes the page's base", async () => {
    const { send } = await start(":memory:", { publicUrl: "https://example.com/rules" });
    expect((await send("GET", "/models/a")).text).toContain('<base href="/rules/"');
  });
});

const hasTerminal = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux");

test.skipIf(!hasTerminal)(
  "on a terminal, ruling serve prints a link whose key runs out (needs util-linux's script)",
  async () => {
    const command = `"${process.execPath}" dist/cli.js serve --port 0 --database :memory:`;
    const child = spawn("script", ["--quiet", "--command", command, "/dev/null"], { cwd: root });
    onTestFinished(() => void child.stdin.end("\x03"));
    let link: RegExpExecArray | null = null;
    for await (const line of createInterface(child.stdout)) {
      link = /(http:\S+)\/#key=(\S+)/.exec(line);
      if (link) break;
    }
    const { permissions, expiresAt } = await clientOf(link![1], link![2]).get("/v1/me");
    expect(permissions).toContain("activate");
    expect((Date.parse(expiresAt) - Date.now()) / 3_600_000).toBeCloseTo(8, 1);
  },
);
