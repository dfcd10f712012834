// The names that the parser must be told of, such as `Years in business` or `Pre-bureau risk`.
import { isPlainName, isSpace, wordEnd } from "./words.ts";

export interface NameMatch {
  name: string;
  end: number;
}

/** A word, or one other character. */
function firstToken(text: string, start: number): string {
  return text.slice(start, Math.max(start + 1, wordEnd(text, start)));
}

export class Vocabulary {
  private readonly parent: Vocabulary | undefined;
  private names: Map<string, Set<string>> | undefined;

  constructor(parent?: Vocabulary, names: Iterable<string> = []) {
    this.parent = parent;
    for (const name of names) this.add(name);
  }

  add(name: string): void {
    // Such a name would hide the literals and brackets of the language.
    if (isPlainName(name) || !/^[^\s"'([{<>=!@`-]/.test(name) || !/\p{L}/u.test(name)) return;
    this.names ??= new Map();
    const token = firstToken(name, 0);
    this.names.set(token, (this.names.get(token) ?? new Set<string>()).add(name));
  }

  /** The longest known name that the text spells from `start`. */
  match(text: string, start: number): NameMatch | undefined {
    let best = this.parent?.match(text, start);
    for (const name of this.names?.get(firstToken(text, start)) ?? []) {
      const end = spelledUntil(name, text, start);
      if (end > (best?.end ?? start)) best = { name, end };
    }
    return best;
  }
}

/** Where the name ends in the text, or -1. The amount of white space, also around symbols, does not count. */
function spelledUntil(name: string, text: string, start: number): number {
  let at = start;
  for (let index = 0; index < name.length; ) {
    if (isSpace(name.charCodeAt(index))) {
      index++;
      continue;
    }
    while (isSpace(text.charCodeAt(at))) at++;
    const token = firstToken(name, index);
    if (token !== firstToken(text, at)) return -1;
    index += token.length;
    at += token.length;
  }
  return at;
}

/** The names in scope, and the names of fields, which may follow a dot or stand in a filter. */
export interface KnownNames {
  variables: Vocabulary;
  fields: Vocabulary;
}
