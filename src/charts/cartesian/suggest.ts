// Chooses a chart for rows: from the types of their fields, or from a stated intent.
import type { Chart, Context } from "../chart.ts";
import { canBeTotalled, namesIdentifier } from "../data/names.ts";
import { correlation, correlationWords } from "../data/numbers.ts";
import { profileOf } from "../data/profile.ts";
import type { Table } from "../data/table.ts";
import { counted, quote, quoteSome, refuse } from "../issues.ts";
import type { FieldProfile } from "../output.ts";
import {
  type Bindings,
  type CartesianType,
  type ChannelName,
  type ChartRequest,
  type PatternId,
  patternTypes,
} from "../request.ts";
import { assign, type Family, type Fields } from "./assign.ts";
import { type Plan, pathOf } from "./channels.ts";

type Intent = NonNullable<ChartRequest["intent"]>;

interface Candidate {
  family: Family;
  score: number;
  reason: string;
}

const TOP_SCORE = 25;
const LOW_SCORE = 8;

/** `family` has the type settled, and only the encodings chosen. */
export function suggest(
  table: Table,
  given: Bindings,
  context: Context,
  family?: CartesianType | "histogram",
): { plan: Plan; suggested: Chart["suggested"] } {
  const { intent } = context.request;
  const declared = new Map([
    ...Object.values(given).map(({ field, type, timeUnit }) => [field, type ?? (timeUnit && "temporal")] as const),
    ...namedIn(intent).map(({ name, type }) => [name, type] as const),
  ]);
  const profiles = table.fields.map((field) => profileOf(table.column(field), declared.get(field)));
  for (const [name, { field }] of Object.entries(given)) table.column(field, pathOf(name as ChannelName));
  const fields = intent ? intendedFields(intent, profiles, table) : fieldsOf(profiles, given, table);
  const ranked = candidatesFor(fields, table);
  const preferred = intent ? candidateFor(intent, fields) : ranked[0];
  const wanted = family ?? intent?.chartFamily;
  const overruled = wanted !== undefined && wanted !== preferred.family && wanted !== typeOf(preferred.family);
  const reason = `A ${wanted} chart was asked for, although a ${typeOf(preferred.family)} chart suits these fields better.`;
  const chosen = overruled
    ? { family: ranked.find((each) => typeOf(each.family) === wanted)?.family ?? wanted, score: LOW_SCORE - 1, reason }
    : preferred;
  if (intent?.measureRef !== undefined) {
    context.warn(
      "OPTION_IGNORED",
      `measureRef ${quote(intent.measureRef)} is ignored: there is no registry of measures`,
      "/intent/measureRef",
    );
  }

  const { plan, notes } = assign(chosen.family, fields, given, table, context);
  const place = (["lat", "lon"] as const).map((kind) => profiles.find(({ geoKind }) => geoKind === kind)?.name);
  const isMap = !intent && place.every(Boolean);
  if (isMap)
    notes.push(`${place.map(quote).join(" and ")} look like coordinates, which a bubble_map would show better.`);
  const score = isMap ? Math.min(chosen.score, LOW_SCORE - 1) : chosen.score;
  const others = (overruled ? [preferred, ...ranked] : ranked).filter(
    (each, at, all) => each.family !== chosen.family && all.findIndex(({ family }) => family === each.family) === at,
  );
  const alternatives = others.slice(0, 2).map((each, at) => {
    const patternId = usualPresets[each.family];
    // Only what was overruled may outrank the choice.
    return {
      patternId,
      chartType: patternTypes[patternId],
      score: overruled ? each.score : Math.min(each.score, score - 1 - at),
    };
  });
  const suggestion = {
    patternId: plan.preset!,
    score,
    confidence: Math.min(1, Math.max(0, score / TOP_SCORE)),
    rationale: [chosen.reason, ...notes],
    alternatives: alternatives.sort((a, b) => b.score - a.score),
  };
  return { plan, suggested: { suggestion, lowConfidence: score < LOW_SCORE, profiles } };
}

const usualPresets: Record<Family, PatternId> = {
  bar: "simple-bar",
  counts: "simple-bar",
  histogram: "histogram",
  line: "simple-line",
  area: "stacked-area",
  scatter: "correlation-scatter",
  heatmap: "time-grid-heatmap",
};

const typeOf = (family: Family) => patternTypes[usualPresets[family]];
const namedIn = (intent?: Intent) => [...(intent?.measures ?? []), ...(intent?.dimensions ?? [])];

/** The fields to choose from, those that the encodings name first. With both axes given, no other measure is drawn. */
function fieldsOf(profiles: FieldProfile[], given: Bindings, table: Table): Fields {
  const axes = [given.x, given.y].filter((binding) => binding !== undefined);
  const onAxis = axes.map(({ field, aggregate }) => {
    const profile = profiles.find(({ name }) => name === field)!;
    const isMeasure = aggregate || (field === given.y?.field && !given.y.type && profile.type === "ordinal");
    return isMeasure ? ({ ...profile, type: "quantitative", role: "measure" } as const) : profile;
  });
  const taken = [given.size, given.shape, given.detail, given.color].map((binding) => binding?.field);
  const others = profiles.filter(({ name, cardinality, role }) => {
    const isHeat = name === given.color?.field && role === "measure" && !onAxis.some((each) => each.role === "measure");
    return cardinality > 0 && !axes.some(({ field }) => field === name) && (isHeat || !taken.includes(name));
  });
  // A few words such as "n/a" make a column of amounts nominal, which would leave nothing to measure.
  const hasMeasure = [...onAxis, ...others].some(({ role }) => role === "measure");
  const mended = others.map((profile) => {
    const isAmount =
      !hasMeasure &&
      profile.type === "nominal" &&
      !namesIdentifier(profile.name) &&
      table.column(profile.name).isMostlyNumbers;
    return isAmount ? profileOf(table.column(profile.name), "quantitative") : profile;
  });
  const hasBoth = axes.length === 2 && onAxis.some(({ role }) => role === "measure");
  const settled = onAxis.some(({ role }) => role === "measure") && onAxis.length === 1 && given.y;
  const all = [
    ...onAxis,
    ...mended.filter(
      ({ role }) => role === "dimension" || !(hasBoth || (settled && mended.some((each) => each.role === "dimension"))),
    ),
  ];
  if (all.length === 0)
    refuse(
      "INVALID_DATA",
      "nothing is left to draw: the rows hold no values",
      table.path,
      "give rows with at least one value",
    );
  const dimensions = all.filter(({ role }) => role === "dimension");
  const leads = axes.length === 2 || onAxis.some(({ role }) => role === "dimension");
  return {
    measures: all.filter(({ role }) => role === "measure"),
    dimensions,
    leading: leads ? onAxis.filter(({ role }) => role === "dimension") : undefined,
  };
}

function intendedFields(intent: Intent, profiles: FieldProfile[], table: Table): Fields {
  const find = (list: "measures" | "dimensions") =>
    (intent[list] ?? []).map(({ name }, at) => {
      table.column(name, `/intent/${list}/${at}/name`);
      return profiles.find((profile) => profile.name === name)!;
    });
  const measures = find("measures");
  measures.forEach(({ name }, at) => {
    if (table.column(name).isMostlyNumbers || intent.goal === "distribution") return;
    refuse(
      "INVALID_DATA",
      `the measure ${quote(name)} holds no numbers`,
      `/intent/measures/${at}/name`,
      "name a numeric field, or list this one under dimensions",
    );
  });
  return { measures, dimensions: find("dimensions") };
}

/** The charts that the fields allow, in the order of the documented rules. */
function candidatesFor({ measures, dimensions, leading: bound }: Fields, table: Table): Candidate[] {
  if (bound?.length === 2)
    return [{ family: "heatmap", score: 16, reason: "Both axes are dimensions, so they form a grid." }];
  const leading = bound ?? dimensions;
  const [measure, second] = measures;
  const time = leading.find(({ type }) => type === "temporal");
  const wide = leading.filter(({ cardinality }) => cardinality > 6);
  const candidates: Candidate[] = [];
  const offer = (family: Family, score: number, reason: string) => candidates.push({ family, score, reason });
  if (time && measure) {
    const steps = time.temporalRegular ? " in even steps" : "";
    offer(
      "line",
      time.temporalRegular ? 23 : 21,
      `${quote(time.name)} holds dates${steps} and ${quote(measure.name)} is a measure, so a line shows the trend.`,
    );
  }
  if (second && !bound?.length && (leading.length === 0 || table.rows.length >= 8)) {
    const r = correlation(table.column(measure.name).numbers.values, table.column(second.name).numbers.values);
    const reason = `${quote(measure.name)} and ${quote(second.name)} are both measures, and show ${correlationWords(r)}.`;
    offer("scatter", 17 + Math.round(3 * Math.abs(r || 0)), reason);
  }
  if (measure && wide.length > 1) {
    offer(
      "heatmap",
      16,
      `${quote(wide[0].name)} and ${quote(wide[1].name)} each have more than 6 values, so a grid shows ${quote(measure.name)} best.`,
    );
  }
  if (measure && leading.length > 0) offer("bar", 15, `Bars compare ${quote(measure.name)} across categories.`);
  if (time && measure && canBeTotalled(measure.name))
    offer("area", 12, `An area shows the volume of ${quote(measure.name)} over time.`);
  if (measure)
    offer(
      "histogram",
      6,
      `There is no dimension to compare across, so a histogram shows how ${quote(measure.name)} is spread.`,
    );
  else offer("counts", 5, `No field is a measure, so bars count the rows (${counted(table.rows.length, "row")}).`);
  return candidates;
}

function candidateFor({ goal }: Intent, { measures, dimensions }: Fields): Candidate {
  const overTime = dimensions.some(({ type }) => type === "temporal");
  const families: Record<Intent["goal"], [Family, string]> = {
    comparison: ["bar", "bars compare lengths on a common scale"],
    trend: ["line", "a line shows change along an ordered axis"],
    composition: overTime
      ? ["area", "stacked areas show the parts over time"]
      : ["bar", "stacked bars show the parts of each whole"],
    "part-to-whole": ["bar", "stacked bars show the parts of each whole"],
    relationship: ["scatter", "a scatter plot shows one measure against another"],
    intensity: ["heatmap", "a heatmap shows a measure over two dimensions"],
    distribution: ["histogram", "a histogram shows how values are spread"],
  };
  const [family, reason] = families[goal];
  const score = goal === "trend" && !overTime ? 14 : 22;
  return {
    family,
    score,
    reason: `The goal is ${goal} of ${quoteSome(measures.map(({ name }) => name))}, and ${reason}.`,
  };
}
