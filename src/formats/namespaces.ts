// The XML namespaces of DMN's versions, and of the extensions that Ruling reads and writes.
import type { DmnVersion } from "../model/index.ts";

export const RULING = "urn:ruling:dmn:1";
export const VERDICT = "https://github.com/frankbardon/verdict/schema/1.0";
/** Where Camunda's editors kept positions before DMN had diagrams. */
export const BIODI = "http://bpmn.io/schema/dmn/biodi/1.0";
export const XML = "http://www.w3.org/XML/1998/namespace";

const releases = new Map<string, DmnVersion>([
  ["20151101", "1.1"],
  ["20180521", "1.2"],
  ["20191111", "1.3"],
  ["20211108", "1.4"],
  ["20230324", "1.5"],
  ["20240513", "1.6"],
]);

export const dmnVersions = [...releases.values()];

/** Tools differ in the scheme and the closing slash, and DMN 1.1 went by several file names. */
export function dmnVersionOf(namespace: string): DmnVersion | undefined {
  const match = /^https?:\/\/www\.omg\.org\/spec\/DMN\/(\d{8})(?:\/MODEL|\/dmn(?:11)?\.xsd)?\/?$/.exec(namespace);
  return match ? releases.get(match[1]) : undefined;
}

/** A namespace of DMN 1.2 or later. DMN 1.4 kept the diagrams of 1.3, and 1.6 those of 1.5. */
export function dmnNamespace(version: DmnVersion, part: "MODEL" | "FEEL" | "DMNDI"): string {
  const owner = part !== "DMNDI" ? version : version === "1.4" ? "1.3" : version === "1.6" ? "1.5" : version;
  const date = [...releases.keys()][dmnVersions.indexOf(owner)];
  return `${owner === "1.2" ? "http" : "https"}://www.omg.org/spec/DMN/${date}/${part}/`;
}

export const isDiagramNamespace = (namespace: string) => /\/\/www\.omg\.org\/spec\/DMN\/\d+\/DMNDI\/?$/.test(namespace);
export const isFeelNamespace = (namespace: string) => /\/\/www\.omg\.org\/spec\/(DMN\/\d+\/)?FEEL\b/.test(namespace);

/** DMN requires a namespace, and VDJ does not. */
export function madeUpNamespace({ id, name }: { id?: string; name: string }): string {
  return `urn:ruling:model:${encodeURIComponent((id ?? name).toWellFormed())}`;
}
