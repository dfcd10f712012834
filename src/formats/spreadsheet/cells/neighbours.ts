// What the other cells of a column show about one that can be read in two ways. Most columns are never asked.

const fold = (text: string) => text.trim().replace(/^"|"$/g, "").toLowerCase();
const itemsOf = (cells: Iterable<string>) => new Set([...cells].flatMap((cell) => cell.split(/[,;\n]/).map(fold)));
const RANGE = /(?<![\d.])\.*(\d[\d.]*)[\s%\p{Sc}]*(?:[-–—]|to|\.\.)[\s\p{Sc}]*(\d[\d.]*)/u;

export class Neighbours {
  private readonly cells: () => string[];
  private readonly declared: Set<string>;
  private items?: Set<string>;
  private isPercent?: boolean;
  private slopes?: { rising: number; falling: number };

  /** `declared` lists the values that the input is known to take: its allowed values, or another table's results. */
  constructor(cells: () => string[], declared: Iterable<string> = []) {
    this.cells = cells;
    this.declared = itemsOf(declared);
  }

  isDeclared(text: string): boolean {
    return this.declared.size > 0 && this.declared.has(fold(text));
  }

  /** Whether the text is a value in its own right, in a cell or among the declared ones. */
  isValue(text: string): boolean {
    return this.isDeclared(text) || this.values().has(fold(text));
  }

  /** Whether a value, in lower case and without its quotes, passes the test. */
  some(test: (value: string) => boolean): boolean {
    return [...this.values(), ...this.declared].some(test);
  }

  /** Whether the cells name nothing but these. */
  holdOnly(...texts: string[]): boolean {
    const values = this.values();
    const known = new Set(["", "-", ...texts.map(fold)]);
    return values.size <= known.size && [...values].every((value) => known.has(value));
  }

  /** Whether at least half of the cells that hold a number have a percent sign. */
  arePercentages(): boolean {
    if (this.isPercent !== undefined) return this.isPercent;
    const numbers = this.cells().filter(
      (cell) => /[1-9]/.test(cell) && !/"|^(?:feel|juel|javascript|groovy):/.test(cell),
    );
    const signed = numbers.filter((cell) => cell.includes("%")).length;
    this.isPercent = signed > 0 && 2 * signed >= numbers.length;
    return this.isPercent;
  }

  /** How many ranges of numbers are written from low to high, and how many from high to low. */
  ranges(): { rising: number; falling: number } {
    if (this.slopes) return this.slopes;
    this.slopes = { rising: 0, falling: 0 };
    for (const cell of this.cells()) {
      const [, from, to] = RANGE.exec(cell.slice(0, 100)) ?? [];
      if (from) this.slopes[Number.parseFloat(from) > Number.parseFloat(to) ? "falling" : "rising"]++;
    }
    return this.slopes;
  }

  private values(): Set<string> {
    this.items ??= itemsOf(this.cells());
    return this.items;
  }
}
