// A context is a row of values and a shared shape that names them, so that a path can remember where its key lies.
import { spend } from "../limits.ts";
import { kindBits, type List, type Value } from "./value.ts";

const SCANNED_KEYS = 8;
const SCANS_BEFORE_MAP = 4;

export class Shape {
  declare readonly keys: readonly string[];
  /** The keys from this position on were declared by an input's type, but not given. Their values are null. */
  declare readonly given: number;
  /** The keys that an input has beyond those of its type. */
  declare readonly undeclared: readonly string[];
  /** Whether the caller gave it. */
  declare readonly isInput: boolean;
  /** Generated code that makes the caller's object, and the count by which the generator decides to write it. */
  declare writer: ((values: List, exact: boolean | "auto" | undefined, depth: number) => unknown) | undefined;
  declare writes: number;
  declare private positions: Map<string, number> | undefined;
  declare private scans: number;
  declare private characters: number;

  constructor(keys: readonly string[], given = keys.length, undeclared = keys, isInput = false) {
    this.isInput = isInput;
    this.keys = keys;
    this.given = given;
    this.undeclared = undeclared;
    this.writer = undefined;
    this.writes = 0;
    this.positions = undefined;
    this.scans = 0;
    this.characters = -1;
  }

  /** The length of all keys together. */
  get keyLength(): number {
    if (this.characters < 0) this.characters = this.keys.reduce((sum, key) => sum + key.length, 0);
    return this.characters;
  }

  indexOf(key: string): number {
    if (this.keys.length <= SCANNED_KEYS) return this.keys.indexOf(key);
    if (!this.positions) {
      // A context that is read once or twice, as when a loop adds key after key, is not worth a map.
      if (this.scans++ < SCANS_BEFORE_MAP) {
        spend(this.keys.length * (1 + (key.length >> 5)));
        return this.keys.indexOf(key);
      }
      spend(40 * this.keys.length);
      this.positions = new Map(this.keys.map((name, index) => [name, index]));
    }
    return this.positions.get(key) ?? -1;
  }
}

export class Context {
  declare readonly shape: Shape;
  declare readonly values: List;

  constructor(shape: Shape, values: List) {
    this.shape = shape;
    this.values = values;
  }

  /** Of entries with one key, the last gives the value. */
  static from(entries: Iterable<readonly [string, Value]>): Context {
    const map = new Map(entries);
    spend(150 + 40 * map.size);
    return new Context(new Shape([...map.keys()]), [...map.values()]);
  }

  /** The contexts laid over each other. A field that an input left out hides no value, and stays absent. */
  static merged(contexts: readonly Context[]): Context {
    const given = new Map(contexts.flatMap((each) => each.entries().slice(0, each.shape.given)));
    const absent = new Set(
      contexts.flatMap(({ shape }) => shape.keys.slice(shape.given).filter((key) => !given.has(key))),
    );
    spend(150 + 40 * given.size);
    const keys = [...given.keys()];
    const shape = new Shape([...keys, ...absent], keys.length, keys, absent.size > 0);
    return new Context(shape, [...given.values(), ...Array.from(absent, () => null)]);
  }

  get bit(): number {
    return kindBits.context;
  }

  get(key: string): Value | undefined {
    const index = this.shape.indexOf(key);
    return index < 0 ? undefined : this.values[index];
  }

  entries(): [string, Value][] {
    spend(20 * this.values.length);
    return this.shape.keys.map((key, index) => [key, this.values[index]]);
  }
}
