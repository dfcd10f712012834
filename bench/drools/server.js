// Runs Drools, as its makers build it for their editor, on a free port of the loopback interface.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const program = join(
  import.meta.dirname,
  "node_modules/@kie-tools/jitexecutor-native/dist",
  process.platform,
  process.platform === "win32" ? "jitexecutor.exe" : "jitexecutor",
);

export async function startDrools() {
  chmodSync(program, 0o755);
  const child = spawn(program, ["-Dquarkus.http.host=127.0.0.1", "-Dquarkus.http.port=0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /Listening on: (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    once(child, "exit").then(() => reject(new Error("Drools ended before it listened.")), reject);
  });

  return {
    /** `files` maps names to XML, the model itself first. Gives undefined where Drools cannot run the model. */
    async evaluate(files, context) {
      const resources = Object.entries(files).map(([URI, content]) => ({ URI, content }));
      const response = await fetch(`${url}/jitdmn/dmnresult`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ mainURI: resources[0].URI, resources, context }),
      });
      const body = await response.text();
      return response.ok ? JSON.parse(body) : undefined;
    },
    stop: () => child.kill(),
  };
}
