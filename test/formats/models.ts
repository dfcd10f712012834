// The shared models, and small documents to build cases from.
import { readdirSync } from "node:fs";
import { hasShared, shared } from "../support.ts";

/** Paths below the shared folder. */
export const sharedModels = ["tck", "real-models"].flatMap((folder) =>
  (hasShared ? readdirSync(shared(folder), { recursive: true, encoding: "utf8" }) : [])
    .filter((path) => /\.(dmn|vdj)$/.test(path))
    .map((path) => `${folder}/${path}`)
    .sort(),
);

export const DMN13 = "https://www.omg.org/spec/DMN/20191111/MODEL/";
export const DMN15 = "https://www.omg.org/spec/DMN/20230324/MODEL/";

export const dmn = (body: string, attributes = "", namespace = DMN13) =>
  `<definitions xmlns="${namespace}" id="m" name="M" namespace="urn:m" ${attributes}>${body}</definitions>`;

export const literal = (text: string) => `<literalExpression><text>${text}</text></literalExpression>`;
export const decision = (logic: string, name = "D") => `<decision id="${name}" name="${name}">${logic}</decision>`;
export const vdj = (logic: object) => ({ vdj: "1.0", id: "m", decisions: [{ name: "D", logic }] });

const rule = (cell: string) =>
  `<rule><inputEntry><text>${cell}</text></inputEntry><outputEntry><text>"${cell}"</text></outputEntry></rule>`;

export const table = (attributes = "") =>
  `<decisionTable ${attributes}><input><inputExpression><text>x</text></inputExpression></input><output/>${rule("1")}${rule("2")}</decisionTable>`;

export function thrown(action: () => unknown) {
  try {
    action();
  } catch (error) {
    if (error.name === "RulingError") return error.diagnostic;
    throw error;
  }
  throw new Error("nothing was thrown");
}
