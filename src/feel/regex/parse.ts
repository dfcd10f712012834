// Parses the regular expressions of XPath, which FEEL uses, with the Java habits that models commonly hold.

/** XPath's `\w`, `\d` and `\s` differ from Java's, on which Camunda runs. */
export type Flavour = "xpath" | "java";

export type Assertion = "start" | "end" | "line start" | "line end" | "boundary" | "no boundary";

export type Pattern =
  /** One code point of a class, given as JavaScript source for the `v` flag. `literal` is set for a plain character, and `keepsCase` where the flag `i` changes nothing. */
  | { kind: "class"; source: string; literal?: string; keepsCase?: boolean }
  | { kind: "sequence" | "choice"; parts: Pattern[] }
  | { kind: "repeat"; body: Pattern; least: number; most: number; greedy: boolean }
  | { kind: "group"; body: Pattern; index: number }
  | { kind: "ahead"; body: Pattern; negated: boolean }
  | { kind: "reference"; index: number }
  | { kind: "assertion"; assertion: Assertion };

export class PatternError extends Error {}

const DEEPEST = 100;
const NAME_START = String.raw`\p{L}_:`;
const controls: Record<string, string> = { n: "\n", r: "\r", t: "\t", f: "\f" };
const shorthands: Record<Flavour, Record<string, string>> = {
  xpath: {
    s: String.raw`[ \t\n\r]`,
    d: String.raw`\p{Nd}`,
    w: String.raw`[^\p{P}\p{Z}\p{C}]`,
    i: `[${NAME_START}]`,
    c: String.raw`[${NAME_START}\p{Nd}\p{M}.\-\u{b7}]`,
  },
  java: { s: String.raw`[ \t-\r]`, d: "[0-9]", w: "[A-Za-z0-9_]" },
};

/** Unicode blocks by their first and last code point. Other `Is…` names are read as scripts. */
const blocks = new Map([
  ["BasicLatin", [0, 0x7f]],
  ["Latin-1Supplement", [0x80, 0xff]],
  ["LatinExtended-A", [0x100, 0x17f]],
  ["LatinExtended-B", [0x180, 0x24f]],
  ["GeneralPunctuation", [0x2000, 0x206f]],
  ["CurrencySymbols", [0x20a0, 0x20cf]],
  ["CJKUnifiedIdeographs", [0x4e00, 0x9fff]],
]);

const escaped = (code: number): string => `\\u{${code.toString(16)}}`;
const character = (literal: string): Pattern & { kind: "class" } => ({
  kind: "class",
  source: escaped(literal.codePointAt(0)!),
  literal,
});

export class PatternParser {
  groups = 0;
  hasReferences = false;
  private readonly chars: string[];
  private readonly flags: string;
  private readonly flavour: Flavour;
  private readonly closed = new Set<number>();
  private at = 0;
  private depth = 0;

  constructor(source: string, flags: string, flavour: Flavour) {
    this.chars = flags.includes("x") && !flags.includes("q") ? withoutSpaces([...source]) : [...source];
    this.flags = flags;
    this.flavour = flavour;
  }

  parse(): Pattern {
    if (this.flags.includes("q")) return { kind: "sequence", parts: this.chars.map(character) };
    const pattern = this.choice();
    if (this.at < this.chars.length) throw new PatternError('a ")" has no "("');
    return pattern;
  }

  private take(text: string): boolean {
    const found = [...text].every((char, index) => this.chars[this.at + index] === char);
    if (found) this.at += text.length;
    return found;
  }

  private next(inside: string): string {
    if (this.at >= this.chars.length) throw new PatternError(`it ends inside ${inside}`);
    return this.chars[this.at++];
  }

  private until(closer: string, inside: string): string {
    let text = "";
    for (let char = this.next(inside); char !== closer; char = this.next(inside)) text += char;
    return text;
  }

  private nested<Result>(read: () => Result): Result {
    if (++this.depth > DEEPEST) throw new PatternError(`it passes the limit of ${DEEPEST} levels of nesting`);
    const result = read();
    this.depth--;
    return result;
  }

  private choice(): Pattern {
    const parts: Pattern[] = [];
    do {
      const sequence: Pattern[] = [];
      while (this.at < this.chars.length && !"|)".includes(this.chars[this.at]))
        sequence.push(this.repeated(this.atom()));
      parts.push({ kind: "sequence", parts: sequence });
    } while (this.take("|"));
    return parts.length === 1 ? parts[0] : { kind: "choice", parts };
  }

  private repeated(body: Pattern): Pattern {
    let bounds: number[];
    if (this.take("*")) bounds = [0, Number.POSITIVE_INFINITY];
    else if (this.take("+")) bounds = [1, Number.POSITIVE_INFINITY];
    else if (this.take("?")) bounds = [0, 1];
    else if (this.take("{")) {
      const [, least, comma, most] = /^(\d+)(?:(,)(\d*))?$/.exec(this.until("}", "a count")) ?? [];
      bounds = [Number(least), comma && !most ? Number.POSITIVE_INFINITY : Number(most || least)];
      if (!(bounds[0] <= bounds[1])) throw new PatternError("a count must be {n}, {n,} or {n,m} with n at most m");
    } else return body;
    return { kind: "repeat", body, least: bounds[0], most: bounds[1], greedy: !this.take("?") };
  }

  private atom(): Pattern {
    const char = this.next("the pattern");
    const lines = this.flags.includes("m");
    switch (char) {
      case "^":
        return { kind: "assertion", assertion: lines ? "line start" : "start" };
      case "$":
        return { kind: "assertion", assertion: lines ? "line end" : "end" };
      case ".":
        return { kind: "class", source: this.flags.includes("s") ? String.raw`\p{Any}` : String.raw`[^\n\r]` };
      case "[":
        return { kind: "class", source: this.nested(() => this.characterClass()) };
      case "(":
        return this.nested(() => this.group());
      case "\\":
        if (this.take("A")) return { kind: "assertion", assertion: "start" };
        if (this.take("z")) return { kind: "assertion", assertion: "end" };
        if (this.take("b")) return { kind: "assertion", assertion: "boundary" };
        if (this.take("B")) return { kind: "assertion", assertion: "no boundary" };
        return /[1-9]/.test(this.chars[this.at] ?? "") ? this.reference() : this.escape();
      default:
        if ("*+?{".includes(char)) throw new PatternError(`"${char}" has nothing to repeat`);
        return character(char);
    }
  }

  private group(): Pattern {
    const marker = ["?:", "?=", "?!"].find((each) => this.take(each));
    const isNamed = !marker && this.take("?");
    if (isNamed && !(this.take("<") && /[A-Za-z]/.test(this.chars[this.at] ?? "") && this.until(">", "a group's name")))
      throw new PatternError('of the groups that start "(?", only (?:, (?=, (?! and (?<name> are known');
    const index = marker ? 0 : ++this.groups;
    const body = this.choice();
    if (!this.take(")")) throw new PatternError('a "(" is never closed');
    this.closed.add(index);
    if (!marker) return { kind: "group", body, index };
    return marker === "?:" ? body : { kind: "ahead", body, negated: marker === "?!" };
  }

  private reference(): Pattern {
    let index = Number(this.chars[this.at++]);
    while (/\d/.test(this.chars[this.at] ?? "") && index * 10 + Number(this.chars[this.at]) <= this.groups) {
      index = index * 10 + Number(this.chars[this.at++]);
    }
    if (!this.closed.has(index)) throw new PatternError(`\\${index} refers to no group before it`);
    this.hasReferences = true;
    return { kind: "reference", index };
  }

  private escape(): Pattern & { kind: "class" } {
    const char = this.next("an escape");
    const lower = char.toLowerCase();
    const set =
      lower === "p" && this.take("{") ? property(this.until("}", "a property")) : shorthands[this.flavour][lower];
    if (set) return { kind: "class", source: char === lower ? set : `[^${set}]`, keepsCase: this.flavour === "xpath" };
    if (char === "x" || char === "u") {
      const digits = Array.from({ length: char === "x" ? 2 : 4 }, () => this.next("an escape")).join("");
      if (!/^[\da-f]+$/i.test(digits)) throw new PatternError(`\\${char} needs ${digits.length} hexadecimal digits`);
      return character(String.fromCharCode(Number.parseInt(digits, 16)));
    }
    if (!controls[char] && /[A-Za-z\d]/.test(char)) throw new PatternError(`\\${char} is no known escape`);
    return character(controls[char] ?? char);
  }

  private characterClass(): string {
    const member = (): Pattern & { kind: "class" } =>
      this.take("\\") ? this.escape() : character(this.next("a class"));
    let source = this.take("^") ? "^" : "";
    do {
      if (this.take("-[")) {
        const subtracted = this.nested(() => this.characterClass());
        if (!this.take("]")) throw new PatternError("a subtracted class must come last");
        return `[[${source}]--${subtracted}]`;
      }
      if (this.flavour === "java" && this.take("&&")) throw new PatternError("classes cannot be intersected with &&");
      if (this.take("[")) throw new PatternError('a "[" inside a class needs a backslash');
      const first = member();
      source += first.source;
      if (first.literal && this.chars[this.at] === "-" && !"[]".includes(this.chars[this.at + 1] ?? "]")) {
        this.at++;
        const last = member();
        if (!last.literal || last.literal.codePointAt(0)! < first.literal.codePointAt(0)!) {
          throw new PatternError("a range of characters is out of order");
        }
        source += `-${last.source}`;
      }
    } while (!this.take("]"));
    return `[${source}]`;
  }
}

/** Java's names for classes of ASCII. */
const posix = new Map([
  ["Alpha", "[A-Za-z]"],
  ["Digit", "[0-9]"],
  ["Alnum", "[A-Za-z0-9]"],
  ["Lower", "[a-z]"],
  ["Upper", "[A-Z]"],
  ["XDigit", "[0-9A-Fa-f]"],
  ["Space", shorthands.java.s],
  ["Punct", String.raw`[\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]`],
]);

function property(name: string): string {
  if (posix.has(name)) return posix.get(name)!;
  const block = blocks.get(name.slice(2));
  if (block && name.startsWith("Is")) return `[${escaped(block[0])}-${escaped(block[1])}]`;
  const source = `\\p{${name.replace(/^Is/, "Script=")}}`;
  try {
    if (/^(?:Is\w+|[A-Z][a-z]?)$/.test(name)) return new RegExp(source, "u").source;
  } catch {}
  throw new PatternError(`\\p{${name}} is no known category, script or block`);
}

/** The `x` flag removes white space everywhere but inside classes. */
function withoutSpaces(chars: string[]): string[] {
  let depth = 0;
  let escaping = false;
  return chars.filter((char) => {
    if (depth === 0 && " \t\n\r".includes(char)) return false;
    if (!escaping) depth = Math.max(0, depth + Number(char === "[") - Number(char === "]"));
    escaping = !escaping && char === "\\";
    return true;
  });
}
