// Outside judges of the writers' output: the DMN schemas through xmllint, the VDJ schema, and Camunda's reader.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { DmnModdle } from "dmn-moddle";
import { scratch, shared } from "../support.ts";

export const hasXmllint = spawnSync("xmllint", ["--version"]).status === 0;

/** What xmllint finds wrong with documents of one version, given by name. */
export function xsdProblems(documents: Record<string, string>, version: string) {
  const files = Object.entries(documents).map(([name, text]) => [`${name.replace(/\W/g, "_")}.dmn`, text]);
  const schema = shared(`tck/xsd/DMN${version.replace(".", "")}.xsd`);
  const { stderr } = spawnSync("xmllint", ["--noout", "--nonet", "--schema", schema, ...files.map(([name]) => name)], {
    cwd: scratch(Object.fromEntries(files)),
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
  return stderr.split("\n").filter((line) => line !== "" && !line.endsWith(" validates"));
}

let validate: ReturnType<Ajv2020["compile"]> | undefined;

export function vdjProblems(json: unknown) {
  validate ??= new Ajv2020({ strict: false }).compile(
    JSON.parse(readFileSync(shared("contracts/vdj.schema.json"), "utf8")),
  );
  return validate(json) ? [] : validate.errors;
}

export async function moddleWarnings(xml: string): Promise<string[]> {
  const { warnings } = await new DmnModdle().fromXML(xml, "dmn:Definitions");
  return warnings.map(({ message }) => message);
}
