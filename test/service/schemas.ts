// Checks bodies against the JSON Schemas that the service publishes.
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { expect } from "vitest";

export function validator() {
  const ajv = new Ajv2020({ strict: false });
  formats.default(ajv);
  return ajv;
}

const ajv = validator();

export function conforms(schema: object, value) {
  expect(ajv.validate(schema, value), `${ajv.errorsText()} in ${JSON.stringify(value).slice(0, 500)}`).toBe(true);
  return value;
}
