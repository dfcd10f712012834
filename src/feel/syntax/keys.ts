// Finds the keys of the contexts in a text. The parser must know them before it can read a path that ends in one.
import { Scanner, SyntaxFault } from "./scanner.ts";

class KeyScanner extends Scanner {
  readonly keys: string[] = [];

  scan(): void {
    this.advanceTo(0);
    while (!this.done) {
      if (this.take("{") || this.take(",")) this.key();
      else if (this.sees('"')) this.readString();
      else this.advanceTo(this.at + 1);
    }
  }

  private key(): void {
    const isQuoted = this.sees('"');
    if (!isQuoted && !this.follows(this.declaredNameEnd(), ":")) return;
    const key = isQuoted ? this.readString() : this.readDeclaredName();
    if (this.sees(":")) this.keys.push(key);
  }
}

/** The names of a call's arguments look the same. They only teach the parser a field that nothing has. */
export function contextKeysIn(text: string): string[] {
  const scanner = new KeyScanner(text);
  try {
    scanner.scan();
  } catch (error) {
    // The parser reports what is wrong with the text.
    if (!(error instanceof SyntaxFault)) throw error;
  }
  return scanner.keys;
}
