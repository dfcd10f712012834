// What is known of a table's results before it runs: those that are constant, and how they rank.
import { Context, Shape } from "../../feel/values/context.ts";
import { Ranking } from "../../feel/values/ranking.ts";
import type { Value } from "../../feel/values/value.ts";
import { rankingOf, type Table } from "../../resolve/index.ts";

export class Results {
  /** The result of each rule whose outputs are all constant. */
  readonly constants: readonly (Value | undefined)[];
  /** The names of the outputs, where there are several. */
  readonly shape: Shape | undefined;
  private readonly rankings: readonly Ranking[];
  private readonly ranks: (readonly number[] | undefined)[] = [];

  constructor({ source, outputs, quirks }: Table) {
    const shape = outputs.length > 1 ? new Shape(outputs.map(({ name }) => name)) : undefined;
    this.shape = shape;
    this.rankings = outputs.map((column) => new Ranking(rankingOf(column)));
    this.constants = source.rules.map((_, rule) => {
      const values = outputs.map(({ cells, cellOfRule }) => cells[cellOfRule[rule]]);
      if (values.includes(undefined)) return undefined;
      const result = shape ? new Context(shape, values as Value[]) : values[0]!;
      const reshape = quirks?.reshape?.(rule);
      return reshape ? reshape(result) : result;
    });
  }

  /** For each output, the place of the rule's value in its ranking. */
  rankOf(rule: number, result: Value): readonly number[] {
    const known = this.ranks[rule];
    if (known) return known;
    const values = this.shape ? (result as Context).values : [result];
    const rank = this.rankings.map((ranking, column) => ranking.placeOf(values[column]));
    if (this.constants[rule] !== undefined) this.ranks[rule] = rank;
    return rank;
  }
}

export function compareRanks(a: readonly number[], b: readonly number[]): number {
  for (let column = 0; column < a.length; column++) if (a[column] !== b[column]) return a[column] - b[column];
  return 0;
}
