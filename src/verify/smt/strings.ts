// Stands numbers in for strings: the strings that a formula names keep their order, and all others lie between them.
import { compare } from "../../feel/values/compare.ts";
import { Rational } from "./rational.ts";
import type { Term } from "./terms.ts";

export class StringPlaces {
  private readonly named: readonly string[];
  private readonly places: ReadonlyMap<string, number>;
  private readonly invented = new Map<string, string>();
  /** Whether the formula asks about the order of strings, and not only whether they are equal. */
  private readonly isOrdered: boolean;

  constructor(cone: readonly Term[]) {
    const constants = cone.filter(({ op, sort }) => op === "constant" && sort === "string");
    this.named = constants.map(({ name }) => name!).sort(compare);
    this.places = new Map(this.named.map((name, at) => [name, at]));
    this.isOrdered = cone.some(
      ({ op, args, intervals }) =>
        args[0]?.sort === "string" && (op === "<=" || intervals?.some(({ from, to }) => from !== to)),
    );
  }

  placeOf({ name }: Term): Rational {
    return Rational.of(this.places.get(name!)!);
  }

  stringAt(place: Rational): string {
    const at = Number(place.floor().numerator);
    if (place.isWhole && at in this.named) return this.named[at];
    const key = String(place);
    if (!this.invented.has(key)) {
      const stem = !this.isOrdered
        ? "other"
        : at < 0
          ? ""
          : `${this.named[Math.min(at, this.named.length - 1)] ?? ""}0`;
      const taken = new Set(this.invented.values());
      let name = stem;
      for (let count = 2; taken.has(name) || this.places.has(name); count++) name = `${stem} ${count}`;
      this.invented.set(key, name);
    }
    return this.invented.get(key)!;
  }
}
