// The XML namespaces of DMN's versions, and of the extensions that Ruling reads and writes.
import type { Definitions, DmnVersion } from "../model/index.ts";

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
const MODEL_NAMESPACE = /^https?:\/\/www\.omg\.org\/spec\/DMN(?:\/(\d{8}))?(?:\/MODEL|\/dmn(?:1[01])?\.xsd)?\/?$/;

/** The version that a namespace is read as: DMN 1.0 and the drafts of 1.1 as 1.1, and all that follows 1.6 as 1.6. */
export function dmnVersionOf(namespace: string): DmnVersion | undefined {
  const match = MODEL_NAMESPACE.exec(namespace);
  if (!match) return undefined;
  return releases.get(match[1]) ?? (isLaterDraft(namespace) ? "1.6" : match[1] < "2016" ? "1.1" : undefined);
}

/** The draft of DMN 1.7 has a namespace with no date. */
export function isLaterDraft(namespace: string): boolean {
  const match = MODEL_NAMESPACE.exec(namespace);
  return match !== null && (match[1] === undefined || match[1] > [...releases.keys()].at(-1)!);
}

/** A namespace of DMN 1.2 or later. DMN 1.4 kept the diagrams of 1.3, and 1.6 those of 1.5. */
export function dmnNamespace(version: DmnVersion, part: "MODEL" | "FEEL" | "DMNDI"): string {
  const owner = part !== "DMNDI" ? version : version === "1.4" ? "1.3" : version === "1.6" ? "1.5" : version;
  const date = [...releases.keys()][dmnVersions.indexOf(owner)];
  return `${owner === "1.2" ? "http" : "https"}://www.omg.org/spec/DMN/${date}/${part}/`;
}

export const isDiagramNamespace = (namespace: string) =>
  /\/\/www\.omg\.org\/spec\/DMN\/(\d+\/)?DMNDI\/?$/.test(namespace);
export const isFeelNamespace = (namespace: string) => /\/\/www\.omg\.org\/spec\/(DMN\/(\d+\/)?)?FEEL\b/.test(namespace);

export const isKieNamespace = (namespace: string) =>
  /drools\.org\/kie\/dmn\/1\.[2-9]|\/\/kie(?:group|\.apache)?\.org\/dmn\/extensions/.test(namespace);

export const isFeel = (language: string | undefined) =>
  !language || language.toLowerCase() === "feel" || isFeelNamespace(language);

/**
 * Whether the model is for Camunda or its kin. These take any undeclared name from the caller, know a decision by its id
 * or its outputs, and may read a cell that names no language as something other than FEEL.
 */
export function hasProcessVariables({ namespace = "", exporter = "", prefixes = {} }: Definitions): boolean {
  return [namespace, exporter, ...Object.values(prefixes)].some((mark) =>
    /\/\/(?:www\.)?(?:camunda|operaton|cibseven|flowable)\.org\/|^Camunda /.test(mark),
  );
}
