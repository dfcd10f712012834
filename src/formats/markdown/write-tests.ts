// Writes a model's examples and its properties.
import type { Definitions, Example, ExampleCell } from "../../model/index.ts";
import { codeSpan, inlineText, nameText, recordsText, settingsText } from "./write-text.ts";

function examplesTable(examples: Example[]): string | undefined {
  const sides = [
    ["inputs", ""],
    ["answers", "agent: "],
    ["expected", "out: "],
  ] as const;
  const cellsOf = (example: Example, side: (typeof sides)[number][0], mark: string) =>
    example[side].map(({ path, feel }: ExampleCell) => [mark + path.map(nameText).join("."), inlineText(feel)]);
  const headers = sides.flatMap(([side, mark]) =>
    examples.flatMap((each) => cellsOf(each, side, mark).map(([header]) => [header, ""])),
  );
  const records = examples.map((each) => ({
    "note: Name": inlineText(each.name ?? ""),
    ...Object.fromEntries([...headers, ...sides.flatMap(([side, mark]) => cellsOf(each, side, mark))]),
    Errors: each.errors.join(", "),
  }));
  return recordsText(records, 0);
}

export function testSections({ examples = [], properties = [] }: Definitions): (string | undefined)[] {
  const groups = new Map<string | undefined, Example[]>();
  for (const example of examples) {
    const settings = settingsText({ Now: example.now, Tolerance: example.tolerance?.toString() });
    if (!groups.has(settings)) groups.set(settings, []);
    groups.get(settings)!.push(example);
  }
  const tables = [...groups].flatMap(([settings, group], at) => [
    groups.size > 1 ? `### Part ${at + 1}` : undefined,
    settings,
    examplesTable(group),
  ]);
  const items = properties.map(
    ({ text, description }) => `- ${codeSpan(text)}${description ? `: ${description}` : ""}`,
  );
  return [
    ...(examples.length > 0 ? ["## Examples", ...tables] : []),
    ...(items.length > 0 ? ["## Properties", items.join("\n")] : []),
  ];
}
