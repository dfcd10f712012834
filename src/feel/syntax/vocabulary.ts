// The names that the parser must be told of, such as `Years in business` or `Pre-bureau risk`.
import { isDigit, isPlainName, isSpace, wordEnd } from "./words.ts";

export interface NameMatch {
  name: string;
  end: number;
}

/** A word, or one other character. */
function firstToken(text: string, start: number): string {
  return text.slice(start, Math.max(start + 1, wordEnd(text, start)));
}

/** The names that start with one run of tokens. */
interface Branch {
  /** Those that end here. They differ only in white space. */
  names?: string[];
  next?: Map<string, Branch>;
}

function skipSpace(text: string, start: number): number {
  let at = start;
  while (isSpace(text.charCodeAt(at))) at++;
  return at;
}

/** Whether the parser must be told of the name. One that would hide the literals or brackets of the language is not. */
export function needsTelling(name: string): boolean {
  return !isPlainName(name) && /^[^\s"'([{<>=!@`-]/.test(name) && /\p{L}/u.test(name);
}

export class Vocabulary {
  private readonly parent: Vocabulary | undefined;
  private readonly root: Branch = {};
  /** Whether a name starts with a digit. If none does, the many numbers of a table need no look-up. */
  private hasLeadingDigit = false;

  constructor(parent?: Vocabulary, names: Iterable<string> = []) {
    this.parent = parent;
    for (const name of names) this.add(name);
  }

  add(name: string): void {
    if (!needsTelling(name)) return;
    this.hasLeadingDigit ||= isDigit(name.charCodeAt(0));
    let branch = this.root;
    for (let at = 0; at < name.length; ) {
      const token = firstToken(name, at);
      branch.next ??= new Map();
      if (!branch.next.has(token)) branch.next.set(token, {});
      branch = branch.next.get(token)!;
      at = skipSpace(name, at + token.length);
    }
    if (!branch.names?.includes(name)) branch.names = [...(branch.names ?? []), name];
  }

  /** The longest known name that the text spells from `start`. White space only decides between names otherwise alike. */
  match(text: string, start: number): NameMatch | undefined {
    let best = this.parent?.match(text, start);
    if (!this.hasLeadingDigit && isDigit(text.charCodeAt(start))) return best;
    let branch: Branch | undefined = this.root;
    for (let end = start; branch?.next; ) {
      const at = skipSpace(text, end);
      const token = firstToken(text, at);
      branch = branch.next.get(token);
      end = at + token.length;
      if (!branch?.names || end < (best?.end ?? end)) continue;
      const written = text.slice(start, end);
      if (branch.names.includes(written)) best = { name: written, end };
      else if (end !== best?.end) best = { name: branch.names[0], end };
    }
    return best;
  }
}

/** The names in scope, and the names of fields, which may follow a dot or stand in a filter. */
export interface KnownNames {
  variables: Vocabulary;
  fields: Vocabulary;
}
