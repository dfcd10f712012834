import { expect, test } from "vitest";
import { apiReference } from "../../src/service/reference.ts";

test("the API reference is what the catalogue gives", async () => {
  await expect(apiReference()).toMatchFileSnapshot("../../docs/api.md");
});
