// What flows along a graph's edges, as it is known at load. A field is read straight from the node that set it.

import { type Layout, patcher } from "./merge.ts";
import type { Calls, Term } from "./terms.ts";
import { choice, constant, FALSE, isWithin, listOf, NOWHERE, NULL_TERM, pathOf, sizeOf, TRUE } from "./terms.ts";
import { ABSENT, ANY, ARRAY, EMPTY_OBJECT, JSON_VALUE, NULL, OBJECT } from "./values.ts";

/** The name by which a tree reads all of the caller's inputs as one object. */
export const WHOLE_INPUT = "$root";

/** Past these sizes, the tree that reads an object or a field becomes a step of its own, which is computed once. */
const MAX_WHOLE_SIZE = 300;
const MAX_FIELD_SIZE = 60;

export interface Field {
  path: readonly string[];
  value: Term;
  /** When it is set: always, where its value is not null, or under a condition. */
  isSet?: "unless null" | Term;
  /** Where the node writes the value out as an object: the paths within it to the entries that may be null. */
  nullable?: readonly (readonly string[])[];
}

export type Data =
  | { kind: "input" }
  /** `fields` are those that it was built from, if they overlap. */
  | { kind: "value"; value: Term; fields?: readonly Field[] }
  /** No path leads into another. */
  | { kind: "fields"; fields: readonly Field[] }
  | { kind: "merge"; base: Data; patch: Data }
  | { kind: "if"; condition: Term; then: Data; otherwise: Data };

export const dataOf = (value: Term): Data => ({ kind: "value", value });
export const NOTHING = dataOf(constant(EMPTY_OBJECT));

export const merged = (base: Data, patch: Data): Data => (patch === NOTHING ? base : { kind: "merge", base, patch });

const leadsInto = (start: readonly string[], path: readonly string[]): boolean =>
  start.every((name, index) => name === path[index]);

/** Whether one of the fields lies within another. */
function isNested(fields: readonly Field[]): boolean {
  const paths = new Set(fields.map(({ path }) => path.join(".")));
  return fields.some(({ path }) => path.some((_, end) => paths.has(path.slice(0, end).join("."))));
}

export class Flow {
  private readonly calls: Calls;
  private readonly share: (name: string, value: Term) => Term;
  private readonly known = new Map<Data, Map<string, Term>>();
  private readonly inputs = new Map<string, Term>();
  /** The objects that are built by setting fields. More fields are set in the same call. */
  private readonly built = new Map<Term, { base: Term; patches: readonly (readonly Field[])[] }>();
  private readonly steps = new Map<Term, Term>();
  private readonly lists = new Map<Data, boolean>();

  /** `share` makes a step of a value that reads nothing local. */
  constructor(calls: Calls, share: Flow["share"]) {
    this.calls = calls;
    this.share = share;
  }

  /** An output whose fields are set in turn. A later one may replace an earlier one, or reach into it. */
  fields(fields: readonly Field[]): Data {
    const paths = fields.map(({ path }) => path.join("."));
    if (new Set(paths).size === fields.length && !isNested(fields)) return { kind: "fields", fields };
    const whole = fields.reduce(
      (holder, field, index) =>
        this.calls.call("=", [holder, constant(paths[index]), this.ifSet(field, field.value, constant(ABSENT))]),
      constant(EMPTY_OBJECT),
    );
    return { kind: "value", value: { ...whole, kinds: OBJECT }, fields };
  }

  /** The value at a path, or null. The empty path gives the whole. */
  read(data: Data, path: readonly string[] = []): Term {
    return this.remembered(data, JSON.stringify(path), () =>
      path.length > 0 ? this.part(data, path) : this.whole(data),
    );
  }

  private remembered(data: Data, key: string, make: () => Term): Term {
    if (!this.known.has(data)) this.known.set(data, new Map());
    const known = this.known.get(data)!;
    if (!known.has(key)) {
      const term = make();
      // Each join of branches may double a tree, and each table that may set a field adds to it. Neither lies in a loop.
      const isJoin = data.kind === "if" || (data.kind === "merge" && !/^(?:fields|value)$/.test(data.patch.kind));
      const grows = isJoin || (data.kind === "merge" && key !== "[]");
      const isLarge = grows && sizeOf(term.node) > (key === "[]" ? MAX_WHOLE_SIZE : MAX_FIELD_SIZE);
      known.set(key, isLarge ? this.share(key === "[]" ? "merged branches" : "merged field", term) : term);
    }
    return known.get(key)!;
  }

  /** As `read`, for a node's input. An object that must be built is built once, however many expressions read it. */
  readInput(data: Data, path: readonly string[]): Term {
    const term = this.read(data, path);
    if (!this.built.has(term)) return term;
    if (!this.steps.has(term)) this.steps.set(term, this.share(`merged ${path.join(".") || "input"}`, term));
    return this.steps.get(term)!;
  }

  private input(name: string, kinds: number): Term {
    if (!this.inputs.has(name))
      this.inputs.set(name, { node: { kind: "name", name, isInput: true, ...NOWHERE }, kinds });
    return this.inputs.get(name)!;
  }

  private ifSet({ value, isSet }: Field, then: Term, otherwise: Term): Term {
    if (isSet !== "unless null") return isSet ? choice(isSet, then, otherwise) : then;
    if (then === value && otherwise === NULL_TERM) return value;
    return choice(this.calls.isSet(value), then === value ? { ...value, kinds: value.kinds & ~NULL } : then, otherwise);
  }

  private whole(data: Data): Term {
    switch (data.kind) {
      case "input":
        return this.input(WHOLE_INPUT, OBJECT);
      case "value":
        return data.value;
      case "fields":
        return this.patched(constant(ABSENT), [data.fields], OBJECT);
      case "if":
        return choice(data.condition, this.read(data.then), this.read(data.otherwise));
    }
    const patches: (readonly Field[])[] = [];
    let rest: Data = data;
    for (; rest.kind === "merge" && rest.patch.kind === "fields"; rest = rest.base) patches.unshift(rest.patch.fields);
    const base = this.read(rest === data ? data.base : rest);
    const kinds = OBJECT | base.kinds;
    if (patches.length > 0) return this.patched(base, patches, kinds);
    const patch = this.read(data.patch);
    const whole =
      data.base === NOTHING
        ? this.calls.call("without nulls", [patch])
        : this.calls.call("merge output", [base, patch]);
    return { ...whole, kinds: kinds | (patch.kinds & ARRAY) };
  }

  private patched(onto: Term, added: readonly (readonly Field[])[], kinds: number): Term {
    const { base, patches: earlier } = this.built.get(onto) ?? { base: onto, patches: [] };
    const patches = [...earlier, ...added];
    const layout: Layout = patches.map((fields) =>
      fields.map(({ path, isSet }) => ({ path, skipsNull: isSet === "unless null" })),
    );
    const values = patches
      .flat()
      .map((field) => (field.isSet === "unless null" ? field.value : this.ifSet(field, field.value, constant(ABSENT))));
    const names = layout.map((fields) =>
      fields.map(({ path, skipsNull }) => `${path.join(".")}${skipsNull ? ".?" : "."}`),
    );
    const call = this.calls.custom(`set ${JSON.stringify(names)}`, [base, listOf(values)], ANY, () => ({
      run: patcher(layout),
      // An object that is written over other fields is compared with them.
      carries: isNested(patches.flat()) ? undefined : 1,
      isTotal: true,
    }));
    const term = { ...call, kinds };
    this.built.set(term, { base, patches });
    return term;
  }

  private part(data: Data, path: readonly string[]): Term {
    switch (data.kind) {
      case "input":
        return pathOf(this.input(path[0], JSON_VALUE), path.slice(1), JSON_VALUE);
      case "value":
        return data === NOTHING ? NULL_TERM : pathOf(data.value, path);
      case "fields":
        return this.throughFields(NOTHING, data.fields, path);
      case "if":
        return choice(data.condition, this.read(data.then, path), this.read(data.otherwise, path));
      case "merge":
        return this.through(data.base, data.patch, path);
    }
  }

  /** The value at a path once `patch` is merged into `base`. */
  private through(base: Data, patch: Data, path: readonly string[]): Term {
    if (base === NOTHING) return this.read(patch, path);
    if (patch === NOTHING) return this.read(base, path);
    if (patch.kind === "fields") return this.throughFields(base, patch.fields, path);
    if (patch.kind === "if")
      return choice(patch.condition, this.through(base, patch.then, path), this.through(base, patch.otherwise, path));
    if (patch.kind === "value" || this.mayBeList(patch))
      return pathOf(this.calls.call("merge output", [this.read(base), this.read(patch)]), path);
    if (this.read(base, path) === this.read(patch, path)) return this.read(base, path);
    const [old, value] = [base, patch].map((data) => this.read(data, path.slice(0, 1)));
    // A null removes the field, where an absent one leaves it.
    const kept = old === NULL_TERM ? old : choice(this.holdsNull(patch, path[0]), NULL_TERM, old);
    return pathOf(this.calls.orElse(this.mergeField(old, value), kept), path.slice(1));
  }

  /** Of a field that reads as null: whether it is there. */
  private holdsNull(data: Data, name: string): Term {
    if (data === NOTHING) return FALSE;
    return this.remembered(data, `null ${name}`, () => {
      switch (data.kind) {
        case "fields": {
          const field = data.fields.find(({ path }) => path.length === 1 && path[0] === name);
          return !field || field.isSet === "unless null" || !(field.value.kinds & NULL) ? FALSE : (field.isSet ?? TRUE);
        }
        case "if":
          return choice(data.condition, this.holdsNull(data.then, name), this.holdsNull(data.otherwise, name));
        case "merge":
          return choice(this.holdsNull(data.patch, name), FALSE, this.holdsNull(data.base, name));
        default:
          return this.calls.call("has field", [this.read(data), constant(name)]);
      }
    });
  }

  private throughFields(base: Data, fields: readonly Field[], path: readonly string[]): Term {
    const field = fields.find((each) => leadsInto(each.path, path));
    if (field) {
      // The input that a field always replaces is not read, so that it is not taken for one that the model needs.
      const value =
        field.value.kinds & OBJECT ? this.mergeField(this.read(base, field.path), field.value) : field.value;
      const own = pathOf(value, path.slice(field.path.length));
      return field.isSet ? this.ifSet(field, own, this.read(base, path)) : own;
    }
    const inner = fields.flatMap((each) =>
      leadsInto(path, each.path) ? { ...each, path: each.path.slice(path.length) } : [],
    );
    const old = this.read(base, path);
    return inner.length > 0 ? this.patched(old, [inner], old.kinds | OBJECT) : old;
  }

  private mergeField(old: Term, value: Term): Term {
    return old.kinds & value.kinds & OBJECT
      ? { ...this.calls.call("merge field", [old, value]), kinds: value.kinds }
      : value;
  }

  private mayBeList(data: Data): boolean {
    if (data.kind === "value") return !isWithin(data.value, ANY & ~ARRAY);
    const parts =
      data.kind === "merge" ? [data.base, data.patch] : data.kind === "if" ? [data.then, data.otherwise] : [];
    if (!this.lists.has(data))
      this.lists.set(
        data,
        parts.some((part) => this.mayBeList(part)),
      );
    return this.lists.get(data)!;
  }
}
