import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], env = {}) => ({
  test: { name, include, env, testTimeout: 60_000, hookTimeout: 60_000 },
});

export default defineConfig({
  test: {
    projects: [
      project("default", ["{src,test}/**/*.test.ts"]),
      // Few tests run a model often enough to make it hot, so the engine's run again with code for the first call.
      project("generated code", ["test/{engine,feel,dialects}/**/*.test.ts"], { RULING_CODEGEN: "always" }),
    ],
  },
});
