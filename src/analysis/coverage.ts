// Which rules a model's tests make fire.
import { counted, formatLocation, grouped, type Location, oneLine } from "../diagnostics/index.ts";
import type { CompiledModel, Trace } from "../engine/index.ts";
import { partsOfKind } from "../resolve/index.ts";
import { indented } from "./phrases.ts";
import { translate } from "./terms/translation.ts";

export interface TableCoverage {
  location: Location;
  rules: number;
  /** The rules that never fired, from 1, with their cells. */
  missed: { rule: number; when: string[]; then: string[] }[];
}

export interface ModelCoverage {
  rules: number;
  fired: number;
  tables: TableCoverage[];
}

const LISTED_RULES = 20;

export class Coverage {
  private readonly model: CompiledModel;
  /** By table, each distinct list of the rules that matched together, from 0. */
  private readonly hits = new Map<string, Map<string, number[]>>();

  constructor(model: CompiledModel) {
    this.model = model;
  }

  /** Where decisions share a name, the `id` of the one that runs tells their tables apart. */
  private keyOf({ decision, knowledgeModel, entry, row, column }: Location, id: string): string {
    const namesakes = this.model.resolved.named.get(decision!)?.filter(({ kind }) => kind === "decision") ?? [];
    return JSON.stringify([knowledgeModel ?? decision, namesakes.length > 1 && id, entry, row, column]);
  }

  add(trace: Trace): void {
    for (const { id, tables } of trace) {
      for (const { location, rules } of tables) {
        const key = this.keyOf(location, id);
        const hits = rules.map(({ rule }) => rule - 1);
        this.hits.set(key, (this.hits.get(key) ?? new Map()).set(hits.join(), hits));
      }
    }
  }

  /** Imported models are left to their own tests. */
  result(): ModelCoverage {
    const { nodes, root } = this.model.resolved;
    const uses = new Map(translate(this.model).tables.map((use) => [use.table.source, use]));
    const tables = nodes.flatMap((node) =>
      partsOfKind(node.unit === root ? node.logic : undefined, "table").map(
        ({ source: box, location }): TableCoverage => {
          const table = uses.get(box)?.table;
          const fired = new Set<number>();
          const isRanked = table?.hitPolicy === "PRIORITY" && table.results.firstDecides;
          for (const hits of this.hits.get(this.keyOf(location, node.element.id))?.values() ?? []) {
            // Under PRIORITY a rule that is outranked matches, but has no part in the answer.
            const [best] = isRanked ? table.inOrder(hits) : [];
            for (const rule of hits)
              if (best === undefined || table!.results.rules[rule] === table!.results.rules[best]) fired.add(rule);
          }
          const trimmed = (cells: string[]): string[] => cells.map((cell) => cell.trim());
          const missed = box.rules.flatMap(({ when, then }, rule) =>
            fired.has(rule) ? [] : { rule: rule + 1, when: trimmed(when), then: trimmed(then) },
          );
          return { location: { ...location }, rules: box.rules.length, missed };
        },
      ),
    );
    const rules = tables.reduce((sum, table) => sum + table.rules, 0);
    return { rules, fired: rules - tables.reduce((sum, { missed }) => sum + missed.length, 0), tables };
  }
}

export function formatCoverage(file: string, { rules, fired, tables }: ModelCoverage): string {
  const lines = tables.flatMap(({ location, missed }) => {
    const shown = missed
      .slice(0, LISTED_RULES)
      .map(({ rule, when, then }) =>
        oneLine(`rule ${rule}: ${when.map((cell) => cell || "-").join(" | ")} → ${then.join(" | ")}`),
      );
    const more = missed.length > LISTED_RULES ? [`and ${counted(missed.length - LISTED_RULES, "more rule")}`] : [];
    return missed.length === 0
      ? []
      : [`never fired in ${formatLocation({ ...location, file: undefined })}`, ...indented([...shown, ...more])];
  });
  const share = rules === 0 ? "" : ` (${Math.floor((100 * fired) / rules)}%)`;
  return [`coverage of ${file}: ${grouped(fired)} of ${counted(rules, "rule")} fired${share}`, ...indented(lines)].join(
    "\n",
  );
}
