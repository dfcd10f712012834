// Counts what a format has no place for, so that one warning names it all.
import { counted, type Diagnostic, diagnostic } from "../diagnostics/index.ts";
import type { CellDetails, Definitions, Element, XmlAttribute, XmlElement } from "../model/index.ts";
import { isSpelling } from "./vdj/fields.ts";

const qualified = ({ prefix, name }: XmlAttribute | XmlElement) => (prefix ? `${prefix}:${name}` : name);

export class Dropped {
  private readonly tallies = new Map<string, { number: number; names: Set<string> }>();

  add(noun: string, name?: string): void {
    if (!this.tallies.has(noun)) this.tallies.set(noun, { number: 0, names: new Set() });
    const tally = this.tallies.get(noun)!;
    tally.number++;
    if (name !== undefined) tally.names.add(name);
  }

  /** All that a part carries beside its meaning, less the fields that `kept` has. */
  addExtras(part: Element, kept: object = {}): void {
    for (const key of ["id", "label", "description"] as const) if (part[key] && !(key in kept)) this.add(key);
    for (const each of part.attributes ?? []) if (!isSpelling(each)) this.add("attribute", qualified(each));
    for (const each of part.extensions ?? []) this.add("extension element", qualified(each));
    for (const each of part.otherElements ?? []) this.add("element", qualified(each));
    for (const _ of part.comments ?? []) this.add("comment");
  }

  /** What a cell carries beside its text and its language. */
  addDetails(cell: CellDetails): void {
    this.addExtras(cell);
    if (cell.typeRef) this.add("cell type");
  }

  /** Only Markdown has a place for these. */
  addTests({ examples = [], properties = [] }: Definitions): this {
    for (const _ of examples) this.add("example");
    for (const _ of properties) this.add("property");
    return this;
  }

  warnings(format: string): Diagnostic[] {
    const parts = Array.from(this.tallies, ([noun, { number, names }]) => {
      return (
        counted(number, noun, `${noun.replace(/y$/, "ie")}s`) + (names.size > 0 ? ` (${[...names].join(", ")})` : "")
      );
    });
    const message = `dropped what ${format} has no place for: ${parts.join("; ")}`;
    return parts.length > 0 ? [diagnostic("warning", "conversion-dropped", message)] : [];
  }
}
