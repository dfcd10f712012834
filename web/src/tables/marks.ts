// What the trial and the check say of each rule of a table.
import { useMemo, useRef } from "react";
import type { Diagnostic, Model } from "ruling";
import type { Finding } from "ruling/analysis";
import type { DecisionTable, Definitions } from "ruling/formats";
import { columnName } from "../../../src/resolve/index.ts";
import { toneOf, useChecks } from "../checks/checks.tsx";
import { labelOf } from "../checks/line.tsx";
import type { Tone } from "../shell/states.tsx";
import { inWords, sentence } from "../shell/words.ts";
import { useFollowingTrial } from "../trial/trial.tsx";
import { brief } from "../values/brief.ts";
import { useJob } from "../workspace/jobs.ts";
import { useLoaded } from "../workspace/loaded.tsx";
import { tableAt } from "../workspace/logic.ts";
import type { Owner } from "../workspace/places.ts";
import { type Call, isAt, passesAt, problemsAt, type TablePlace } from "./matches.ts";

interface Remark {
  label: string;
  message: string;
  tone: Tone;
  /** Loads the finding's example into the form. */
  show?: () => void;
}

export interface RuleMarks {
  isFired: boolean;
  /** For each input cell that fails, why. */
  failures: (string | undefined)[];
  /** For each cell that the engine cannot use, why. */
  faults: (string | undefined)[];
  remark?: Remark;
}

/** Rules count from 0 here. */
export interface Marks {
  fired: number[];
  /** What each input column was tested on. */
  values: (string | undefined)[];
  rule(index: number): RuleMarks;
}

function remarksOf(findings: Finding[], showExample: (finding: Finding) => void): Map<number, Remark> {
  const remarks = new Map<number, Remark>();
  for (const finding of findings) {
    const { kind, rules, message, example } = finding;
    for (const rule of rules.filter((each) => !remarks.has(each - 1))) {
      const others = rules.filter((each) => each !== rule);
      remarks.set(rule - 1, {
        label: kind === "overlap" && others.length === 1 ? `Overlaps ${others[0]}` : labelOf(finding),
        message: sentence(message),
        tone: toneOf([finding]),
        show: example && (() => showExample(finding)),
      });
    }
  }
  return remarks;
}

function rulesIn(model: Definitions | undefined, { id, entry }: TablePlace): number | undefined {
  const { decisions = [], knowledgeModels = [] } = model ?? {};
  const logic = [...decisions, ...knowledgeModels].find((each) => each.id === id)?.logic;
  return logic && tableAt(logic, entry)?.rules.length;
}

interface Matches {
  /** The model that they are of. */
  definitions?: Definitions;
  problems: Diagnostic[];
  passesOf(rule: number): boolean[];
}

/** They come from the page's own model or, while that is held back, from a worker. Without a call, no cell is tested. */
function useMatches(place: TablePlace, model: Model, call: Call | undefined): Matches {
  const { isBehind, definitions } = useLoaded();
  const job = useJob("marks", isBehind ? { place, call } : undefined);
  const last = useRef<Matches>({ problems: [], passesOf: () => [] });
  const found = job.isStale ? undefined : job.result;
  last.current = useMemo((): Matches => {
    if (found) {
      const lines = found.passes?.split("\n") ?? [];
      const passesOf = (rule: number) => [...(lines[rule] ?? "")].map((digit) => digit === "1");
      return { definitions, problems: found.problems, passesOf };
    }
    if (model.definitions !== definitions) return last.current;
    const cells = call && passesAt(model, place, call);
    return { definitions, problems: problemsAt(model, place), passesOf: (rule) => cells?.[rule] ?? [] };
  }, [found, model, definitions, place, call]);
  return last.current;
}

export function useMarks({ id, name }: Owner, table: DecisionTable, entry?: string): Marks {
  const { model, definitions, inputs, everything, answers, showExample, long } = useFollowingTrial();
  const checks = useChecks();
  const place = useMemo(() => ({ id, name, entry }), [id, name, entry]);
  // Marks go by a rule's number, so those of an earlier draft are wrong once a rule was added or removed.
  const isInStep = (other: Definitions | undefined) =>
    (rulesIn(other, place) ?? table.rules.length) === table.rules.length;
  const findings = isInStep(checks.definitions) ? checks.result?.findings : undefined;
  const steps = isInStep(definitions) ? everything : undefined;

  const remarks = useMemo(
    () => remarksOf(findings?.filter(({ location }) => isAt(location, place)) ?? [], showExample),
    [findings, place, showExample],
  );
  const runs = useMemo(
    () => steps?.flatMap(({ tables }) => tables.filter(({ location }) => isAt(location, place))) ?? [],
    [steps, place],
  );
  // A table that ran several times, in a loop or for several callers, has no one set of values to show.
  const isTested = (runs.length === 1 || !steps) && long === undefined;
  const call = useMemo(() => (isTested ? { inputs, answers } : undefined), [isTested, inputs, answers]);
  const matches = useMatches(place, model, call);
  const passesOf = isInStep(matches.definitions) ? matches.passesOf : undefined;
  const problems = useMemo(() => Map.groupBy(matches.problems, ({ location }) => location.rule), [matches]);

  return useMemo(() => {
    const fired = new Set(runs.flatMap(({ rules }) => rules.map(({ rule }) => rule - 1)));
    const columns = runs.length === 1 ? runs[0].inputs : [];
    const values = columns.map(({ value }) => (value === undefined ? undefined : brief(value)));
    const failuresOf = (index: number) =>
      (passesOf?.(index) ?? []).map((passes, at) =>
        passes || values[at] === undefined
          ? undefined
          : `${columns[at].column} is ${values[at]}, and this rule needs ${table.rules[index]?.when[at]}`,
      );
    const faultsOf = (index: number) => {
      const own = problems.get(index + 1);
      const { when, then } = table.rules[index];
      return (own ? [...when, ...then] : []).map((text, at) => {
        const fault = own!.find(({ location }) => location.column === columnName(table, at) && location.text === text);
        return fault && inWords(fault);
      });
    };
    return {
      fired: [...fired],
      values,
      rule: (index) => ({
        isFired: fired.has(index),
        failures: failuresOf(index),
        faults: faultsOf(index),
        remark: remarks.get(index),
      }),
    };
  }, [runs, passesOf, remarks, problems, table]);
}
