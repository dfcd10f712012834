import { join } from "node:path";
import { expect, test } from "vitest";
import { apiReference } from "../../src/service/transports/reference.ts";
import { root } from "../support.ts";

test("the API reference is what the catalogue gives", async () => {
  await expect(apiReference()).toMatchFileSnapshot(join(root, "docs/api.md"));
});
