// Problems as a log in SARIF 2.1.0, which code scanning services and editors read.
import { createHash } from "node:crypto";
import { isAbsolute, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../../package.json" with { type: "json" };
import { diagnosticCodes, type Location } from "../../diagnostics/index.ts";
import { describeProblem, type Problem, repositoryPath, repositoryRoot } from "./problem.ts";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT = "SRCROOT";

const meanings: Record<string, string> = Object.assign({}, ...Object.values(diagnosticCodes));

/** In a message, braces mark placeholders and square brackets mark links (SARIF 3.11.5 and 3.11.6). */
const plain = (text: string) => ({ text: text.replace(/[{}]/g, "$&$&").replace(/\[([^[\]]*)\]\(/g, "\\[$1\\](") });

function artifactOf(file: string) {
  const path = repositoryPath(file);
  // A relative reference may not lead out of its base (SARIF 3.10.2).
  if (path.split("/")[0] === ".." || isAbsolute(path)) return { uri: pathToFileURL(resolve(file)).href };
  return { uri: path.toWellFormed().split("/").map(encodeURIComponent).join("/") || ".", uriBaseId: ROOT };
}

function locationOf({ file, line, character, decision, knowledgeModel }: Location) {
  const name = knowledgeModel ?? decision;
  const region = line === undefined ? undefined : { startLine: line, startColumn: character };
  return {
    physicalLocation: file === undefined ? undefined : { artifactLocation: artifactOf(file), region },
    logicalLocations: name === undefined ? undefined : [{ name, kind: "function" }],
  };
}

/** It leaves out the line, so that a finding stays the same one when the text above it changes. */
function fingerprintOf({ code, message, location: { file, decision, knowledgeModel, entry, column } }: Problem) {
  const parts = [code, message, file && repositoryPath(file), knowledgeModel ?? decision, entry, column];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

/** `isComplete` is false where a file could not be examined. */
export function sarifOf(command: string, problems: readonly Problem[], isComplete: boolean): string {
  const codes = [...new Set(problems.map(({ code }) => code))].sort();
  const rules = codes.map((id) => {
    const description = plain(meanings[id]);
    return { id, shortDescription: description, fullDescription: description, help: description };
  });
  const results = problems.map((problem) => ({
    ruleId: problem.code,
    ruleIndex: codes.indexOf(problem.code),
    level: problem.severity,
    message: plain(describeProblem(problem)),
    locations: [locationOf(problem.location)],
    partialFingerprints: { "finding/v1": fingerprintOf(problem) },
  }));
  const run = {
    tool: { driver: { name: "Ruling", version: manifest.version, semanticVersion: manifest.version, rules } },
    // Code scanning keeps the runs of one tool apart by this category.
    automationDetails: { id: `ruling/${command}/` },
    invocations: [{ executionSuccessful: isComplete }],
    originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(repositoryRoot() + sep).href } },
    columnKind: "utf16CodeUnits",
    results,
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, undefined, 2)}\n`;
}
