// Which model an import means.
import type { Definitions, Import } from "./definitions.ts";

const MADE_UP = "urn:ruling:model:";
const BY_FILE = "urn:ruling:file:";

/** Whether the import is of a decision model, and not of a schema or a PMML document. */
export function importsModel({ importType }: Import): boolean {
  return !importType || /\/DMN|dmn\.xsd|\bvdj\b/i.test(importType);
}

/** DMN requires a namespace, and the other formats do not. */
export function madeUpNamespace({ id, name }: { id?: string; name: string }): string {
  return MADE_UP + encodeURIComponent((id ?? name).toWellFormed());
}

/** The namespace of an import that names only a file. */
export const namespaceOfFile = (location: string): string => BY_FILE + encodeURI(location.toWellFormed());

export const namesOnlyFile = ({ namespace }: Import): boolean => namespace === "" || namespace.startsWith(BY_FILE);

/** Whether the model at an import's location can be the one that it means: their namespaces do not contradict that. */
export function mayBeImport(wanted: Import, { namespace }: Pick<Definitions, "namespace">): boolean {
  return !namespace || namespace === wanted.namespace || namespace.startsWith(MADE_UP) || namesOnlyFile(wanted);
}

/** Where an import's location leads from its importer's file: as it is written, and then read as a URI. */
export function importPaths({ locationUri }: Import, importer = ""): string[] {
  if (!locationUri) return [];
  const folder = importer.replace(/[^\\/]*$/, "");
  return [...new Set([locationUri, decodedUri(locationUri)].map((location) => normalPath(folder + location)))];
}

export function decodedUri(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** With forward slashes, and with no `.` or `..` that can be taken out. It uses no Node API. */
export function normalPath(path: string): string {
  const steps: string[] = [];
  for (const step of path.split(/[\\/]/)) {
    if (step === ".." && steps.at(-1) && steps.at(-1) !== "..") steps.pop();
    else if (step !== "." && (step !== "" || steps.every((each) => each === ""))) steps.push(step);
  }
  return steps.join("/");
}
