// Reads what a Markdown model says of itself as a whole: its name, its settings and its imports.
import { noElements } from "../../model/empty.ts";
import { decodedUri, namespaceOfFile } from "../../model/imports.ts";
import type { Definitions, Import, SourcePart } from "../../model/index.ts";
import { foldName } from "../../rows/cell.ts";
import { defined } from "../shape.ts";
import { malformed, type Table } from "./blocks.ts";
import { dialectMarks } from "./dialects.ts";
import { plainText } from "./inline.ts";
import { codeBlocksIn, recordsOf, type Section, type Settings } from "./sections.ts";

export function readHead(root: Section, settings: Settings, file: string | undefined): Definitions {
  const choose = <Choice extends string>(name: string, choices: Choice[]): Choice | undefined => {
    const setting = settings.take(name);
    const written = foldName(plainText(setting?.value ?? "")).replace("camunda8", "camunda");
    const choice = choices.find((each) => foldName(each) === written);
    if (setting && !choice) throw malformed(`"${name}" must be one of ${choices.join(", ")}`, setting);
    return choice;
  };
  const dialect = choose("Dialect", [...dialectMarks.keys()]) ?? "standard";
  // These two are Verdict's, and either would choose its dialect. In a standard model, a version is only prose.
  const isStandard = dialect === "standard" && codeBlocksIn(root).length === 0;
  return defined({
    id: settings.text("Id"),
    name: plainText(root.heading.text) || (file?.replace(/^.*[\\/]|(?:\.dmn)?\.md$/gi, "") ?? "Model"),
    namespace: settings.text("Namespace"),
    version: isStandard ? undefined : settings.text("Version"),
    conformanceLevel: isStandard ? undefined : choose("Conformance level", ["s-feel", "feel"]),
    expressionLanguage: settings.text("Expression language"),
    exporter: settings.text("Exporter"),
    // A caller may change the model that it is given.
    ...structuredClone(dialectMarks.get(dialect)),
    ...noElements(),
  });
}

export function readImports(tables: Table[], parts: SourcePart[]): Import[] {
  const rows = tables.flatMap((table) => recordsOf(table, ["Name", "File", "Namespace", "Note"]));
  return rows.map(({ Name, File, Namespace, Note }) => {
    const name = plainText(Name.value);
    const link = /^\[.*\]\(<?(.*?)>?\)$/.exec(File.value)?.[1];
    const locationUri =
      (link
        ? decodedUri(link)
        : File.value.startsWith("`")
          ? plainText(File.value)
          : File.value.replace(/\\([_*])/g, "$1")) || undefined;
    if (!locationUri && !Namespace.value) throw malformed(`the import "${name}" names no file`, Name);
    if (parts.some((part) => part.name === name)) throw malformed(`"${name}" is declared twice`, Name);
    parts.push({ kind: "import", name, line: File.line, character: File.character });
    const namespace = plainText(Namespace.value) || namespaceOfFile(locationUri!);
    return defined({ name, namespace, locationUri, description: plainText(Note.value) || undefined });
  });
}
