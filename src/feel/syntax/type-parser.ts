// Parses the types that follow `instance of` and the colon of a parameter.
import { checkDepth } from "../limits.ts";
import { Scanner } from "./scanner.ts";
import type { TypeNode } from "./tree.ts";
import { type KnownNames, Vocabulary } from "./vocabulary.ts";

const typeNames = new Vocabulary(undefined, ["date and time", "days and time duration", "years and months duration"]);

export class TypeParser extends Scanner {
  declare protected readonly known: KnownNames;
  declare protected depth: number;

  constructor(text: string, known: KnownNames) {
    super(text);
    this.known = known;
    this.depth = 0;
  }

  protected type(): TypeNode {
    checkDepth(++this.depth);
    const start = this.at;
    let name = this.typeName();
    while (!this.sees("..") && this.take(".")) name += `.${this.typeName()}`;
    let type: TypeNode;
    if ((name === "list" || name === "range") && this.take("<")) {
      const item = this.type();
      this.expect(">");
      type = { kind: name, item, start, end: this.last };
    } else if (name === "context" && this.take("<")) {
      type = { kind: name, fields: this.readUntil(">", () => this.field()), start, end: this.last };
    } else if (name === "function" && this.take("<")) {
      const parameters = this.readUntil(">", () => this.type());
      this.expect("->");
      type = { kind: name, parameters, result: this.type(), start, end: this.last };
    } else type = { kind: "named", name, start, end: this.last };
    this.depth--;
    return type;
  }

  private typeName(): string {
    return this.readName(this.known.fields.match(this.text, this.at) ?? typeNames.match(this.text, this.at));
  }

  private field(): { name: string; type: TypeNode } {
    const name = this.readDeclaredName();
    this.expect(":");
    return { name, type: this.type() };
  }
}
