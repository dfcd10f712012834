// One set of real inputs, followed through a model's terms.

import type { Location } from "../diagnostics/index.ts";
import { Effects, evaluating } from "../feel/effects.ts";
import { checkInputs, findByKeys } from "../feel/host/inputs.ts";
import { fromHost, Reader } from "../feel/host/read.ts";
import type { HostValue } from "../feel/host/write.ts";
import { meter } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import type { Value } from "../feel/values/value.ts";
import type { GraphNode } from "../resolve/index.ts";
import { spellingsOf } from "../resolve/index.ts";
import { entryOf } from "./answers.ts";
import type { Given } from "./probe.ts";
import { Assignment } from "./search/assignment.ts";
import type { Variable } from "./terms/term.ts";
import type { Translation } from "./terms/translation.ts";

/** How each rule of a table fared on some inputs. */
export interface TableMatch {
  location: Location;
  /** The value of each input column. */
  values: HostValue[];
  /** For each rule, whether each of its input cells passed. */
  cells: boolean[][];
  /** The rules that matched, from 1. Under FIRST and PRIORITY it is the one that decided. */
  hits: number[];
}

/** What the model makes of the inputs and answers. */
export function assignmentOf({ model, terms, assumptions }: Translation, given: Given): Assignment {
  const { resolved } = model;
  const inputs = checkInputs(given.inputs);
  const nodes = new Map(
    resolved.nodes.filter(({ kind }) => kind === "input").map((node): [string, GraphNode] => [node.name, node]),
  );
  const assignment: Assignment = new Assignment(terms, (variable: Variable): Value => {
    const { parent, role, name, type } = variable;
    let value: Value | Fault;
    if (parent) {
      const holder = assignment.own(parent);
      value = holder instanceof Context ? (holder.get(name) ?? null) : null;
    } else {
      const node = nodes.get(name);
      const raw =
        role === "answer"
          ? entryOf(given.answers ?? {}, name)
          : (entryOf(inputs, name) ?? (node && findByKeys(inputs, spellingsOf(resolved, node))));
      // A `Date` is read in the evaluation's time zone.
      value = evaluating(meter.limits, new Effects({ timeZone: terms.timeZone }), () =>
        fromHost(raw, name, new Reader(type)),
      );
    }
    return value instanceof Fault ? null : (assumptions.made.get(variable)?.read?.(value) ?? value);
  });
  return assignment;
}

/** The tables that stand in a decision or a knowledge model, once for each call that reaches them. */
export function matchTables(translation: Translation, given: Given, name: string | undefined): TableMatch[] {
  const assignment = assignmentOf(translation, given);
  const isWanted = ({ name: own, element }: GraphNode): boolean =>
    name === undefined || name === own || name === element.id;
  const uses = translation.tables.filter(
    ({ node, owner, isCall }) =>
      isWanted(node) &&
      !owner &&
      (!isCall ||
        node.kind === "knowledgeModel" ||
        translation.tables.every((other) => other.node !== node || other.isCall || other.owner)),
  );
  return uses.flatMap(({ table, location, guards, isCall }) => {
    if (isCall && !guards.every(([term, set]) => set.has(assignment.valueOf(term)))) return [];
    const failures = assignment.failuresIn(table);
    const columns = [...table.source.inputs.keys()];
    const cells = table.source.rules.map((_, rule) => {
      const failed = failures(rule).map((at) => table.subjects[at].column);
      return columns.map((column) => !failed.includes(column));
    });
    const values = columns.map((column) => assignment.hostValueOf(table.subjects[column].term));
    return { location: { ...location }, values, cells, hits: assignment.hitsIn(table).map((rule) => rule + 1) };
  });
}
