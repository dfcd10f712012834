// The audit of what users get, through the real npm, against a registry that the test runs.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root, scratch } from "./support.ts";

const project = { name: "app", dependencies: { needed: "1.0.0" }, devDependencies: { inside: "1.0.0", tool: "1.0.0" } };
const packages = {
  "": project,
  "node_modules/needed": { version: "1.0.0" },
  "node_modules/inside": { version: "1.0.0", dev: true },
  "node_modules/tool": { version: "1.0.0", dev: true },
};

async function audit(status, faulty, version = "1.0.0") {
  const advisory = {
    id: 1,
    title: "Slow pattern",
    severity: "high",
    vulnerable_versions: "<2.0.0",
    url: "urn:advisory",
  };
  const registry = createServer((request, response) => {
    const isAudit = request.url.endsWith("/advisories/bulk");
    response.writeHead(isAudit ? status : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(isAudit && faulty ? { [faulty]: [advisory] } : {}));
  });
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => registry.close());
  const cwd = scratch({
    "package.json": JSON.stringify(project),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
    "dist/bundled.cdx.json": JSON.stringify({ components: [{ name: "inside", version }] }),
  });
  const env = {
    ...process.env,
    npm_config_registry: `http://127.0.0.1:${registry.address().port}`,
    npm_config_noproxy: "127.0.0.1",
    npm_config_cache: join(cwd, "cache"),
    npm_config_update_notifier: "false",
  };
  return new Promise((resolve) =>
    execFile(process.execPath, [join(root, "scripts/audit.js")], { cwd, env }, (error, stdout, stderr) =>
      resolve([error?.code ?? 0, stderr + stdout]),
    ),
  );
}

test.each([
  ["a tool of development", [200, "tool"], 0, "audited 2 packages, 1 of them bundled; advisories: 0"],
  ["a bundled library", [200, "inside"], 1, "inside@1.0.0: high in <2.0.0: Slow pattern"],
  ["a dependency", [200, "needed"], 1, "needed@1.0.0: high"],
  ["the registry", [405], 2, "NOT AUDITED"],
  ["the lock file", [200, undefined, "0.9.0"], 1, "does not list: inside@0.9.0"],
])("a fault in %s", async (_, given, code, text) => {
  expect(await audit(...given)).toEqual([code, expect.stringContaining(text)]);
});
