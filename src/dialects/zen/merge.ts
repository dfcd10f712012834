// Zen's merging of a node's output into its input: objects merge key by key, and null removes a key.
import { checkDepth, spend } from "../../feel/limits.ts";
import { equal } from "../../feel/values/compare.ts";
import { Context, Shape } from "../../feel/values/context.ts";
import { isList, type List, type Value } from "../../feel/values/value.ts";
import { ABSENT, EMPTY_OBJECT } from "./values.ts";

/** Optional fields can combine into very many shapes, so each key remembers only this many. */
const MAX_KEPT_SHAPES = 64;
/** Each added key makes a shape, which is quadratic. A larger object is merged through a map. */
const MAX_KEYS_BY_SHAPE = 100;

/** A context that is still being written. */
interface Draft {
  shape: Shape;
  values: Value[];
}

/** One key of a patch. It remembers where it lay in the last shape, and what adding it to that shape gives. */
class Key {
  declare readonly name: string;
  /** The position of its value, unless it has keys of its own. */
  declare index: number;
  /** Whether null means that it is not set. */
  declare skipsNull: boolean;
  declare inner: Key[] | undefined;
  declare shape: Shape | undefined;
  declare position: number;
  declare grown: Shape;
  declare private known: Map<Shape, Shape> | undefined;

  constructor(name: string, index: number) {
    this.name = name;
    this.index = index;
    this.skipsNull = false;
    this.inner = undefined;
    this.shape = undefined;
    this.position = -1;
    this.grown = EMPTY_OBJECT.shape;
    this.known = undefined;
  }

  meet(shape: Shape): void {
    let grown = this.known?.get(shape);
    this.shape = shape;
    this.position = grown ? -1 : shape.indexOf(this.name);
    if (this.position >= 0) return;
    if (!grown) {
      grown = new Shape([...shape.keys, this.name]);
      if (!this.known || this.known.size === MAX_KEPT_SHAPES) this.known = new Map();
      this.known.set(shape, grown);
    }
    this.grown = grown;
  }

  isSet(values: List): boolean {
    const { inner } = this;
    if (inner === undefined) return values[this.index] !== ABSENT && !(this.skipsNull && values[this.index] === null);
    for (let index = 0; index < inner.length; index++) if (inner[index].isSet(values)) return true;
    return false;
  }
}

function draftOf(value: Value): Context {
  if (!(value instanceof Context)) return new Context(EMPTY_OBJECT.shape, []);
  spend(16 + value.values.length);
  return new Context(value.shape, value.values.slice());
}

/** Into a new object, a null is written as it is. */
function write(target: Context, keys: readonly Key[], values: List, isNew: boolean, depth: number): Context {
  const draft = target as unknown as Draft;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    if (!key.isSet(values)) continue;
    if (key.shape !== draft.shape) key.meet(draft.shape);
    const { position, grown, inner } = key;
    const old = position < 0 ? null : draft.values[position];
    let value: Value;
    if (inner !== undefined) value = write(draftOf(old), inner, values, !(old instanceof Context), depth);
    else value = old === null ? values[key.index] : mergeField(old, values[key.index], depth);
    if (value === null && !isNew) {
      if (position < 0) continue;
      spend(40 + 4 * draft.values.length);
      draft.shape = new Shape(draft.shape.keys.toSpliced(position, 1));
      draft.values.splice(position, 1);
    } else if (position >= 0) draft.values[position] = value;
    else {
      draft.shape = grown;
      draft.values.push(value);
    }
  }
  return target;
}

const keysOfShapes = new WeakMap<Shape, Key[]>();

/** What a field holds once `patch` is written to it. */
export function mergeField(old: Value, patch: Value, depth = 0): Value {
  if (!(old instanceof Context && patch instanceof Context) || old === patch) return patch;
  const { shape, values } = patch;
  // Zen leaves an object as it is, nulls and all, where it reaches a node by two ways.
  if (values.includes(null) ? equal(old, patch) === true : old.values.length === 0) return patch;
  checkDepth(depth);
  spend(8 * values.length);
  if (values.length + old.values.length > MAX_KEYS_BY_SHAPE) {
    const entries = new Map(old.entries());
    for (const [key, value] of patch.entries())
      if (value === null) entries.delete(key);
      else entries.set(key, mergeField(entries.get(key) ?? null, value, depth + 1));
    return Context.from(entries);
  }
  let keys = keysOfShapes.get(shape);
  if (!keys) {
    keys = shape.keys.map((name, index) => new Key(name, index));
    keysOfShapes.set(shape, keys);
  }
  return write(draftOf(old), keys, values, false, depth + 1);
}

/** As a node's whole output, an array takes the place of the input, and a scalar changes nothing. */
export const mergeOutput = (input: Value, output: Value): Value =>
  output instanceof Context ? mergeField(input, output) : isList(output) ? output : input;

/** The fields of some patches. Within one patch, no path leads into another. */
export type Layout = readonly (readonly { path: readonly string[]; skipsNull: boolean }[])[];

/** Writes patches whose fields are known at load, with one copy of the base. With `ABSENT` as base, it makes an object. */
export function patcher(layout: Layout): (base: Value, values: List) => Value {
  let count = 0;
  const patches = layout.map((fields) => {
    const top: Key[] = [];
    const byPath = new Map<string, Key>();
    for (const { path, skipsNull } of fields) {
      let keys = top;
      for (const [depth, name] of path.entries()) {
        const id = path.slice(0, depth + 1).join(".");
        if (!byPath.has(id)) byPath.set(id, keys[keys.push(new Key(name, count)) - 1]);
        const key = byPath.get(id)!;
        key.skipsNull = skipsNull;
        if (depth < path.length - 1) keys = key.inner ??= [];
      }
      count++;
    }
    return top;
  });
  return (base, values) => {
    const draft = draftOf(base);
    const isObject = base instanceof Context;
    for (let index = 0; index < patches.length; index++)
      write(draft, patches[index], values, !isObject && draft.values.length === 0, 0);
    return isObject || base === ABSENT || draft.values.length > 0 ? draft : base;
  };
}

/** Sets a path with no merging. A step that holds something other than an object stops it. */
export function withPath(holder: Value, path: readonly string[], value: Value, depth = 0): Value {
  if (depth === path.length) return value;
  if (!(holder instanceof Context)) return holder;
  checkDepth(depth);
  const old = holder.get(path[depth]);
  const inner = withPath(old === undefined ? EMPTY_OBJECT : old, path, value, depth + 1);
  return Context.from([...holder.entries(), [path[depth], inner]]);
}
