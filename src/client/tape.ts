// The form in which records wait and travel. Writing one copies a call's values into flat memory, which costs a small part
// of what JSON would, leaves nothing for the collector to trace, and is safe from the caller's later changes.
//
// A record is its time, and then its reference, other fields, inputs and outputs as values. A value is a one-byte tag,
// followed by the bytes that the tag calls for. Keys and strings lie in lists beside the bytes.

import { type Json, type JsonObject, pack, tagOf, unpack } from "../agents/pack.ts";
import { RulingError } from "../diagnostics/index.ts";
import { type KnownKeys, NOT_LOGGED } from "../engine/records/known-keys.ts";
import { isPlainObject } from "../feel/host/iterables.ts";
import { setEntry } from "../feel/host/write.ts";
import { defaultLimits, metered } from "../feel/limits.ts";
import { Context } from "../feel/values/context.ts";
import { isTemporal } from "../feel/values/temporal.ts";

export const TAPE_FORMAT = 1;

const NULL = 0;
const FALSE = 1;
const TRUE = 2;
/** A little-endian double follows. */
const NUMBER = 3;
/** It takes the next string. */
const STRING = 4;
/** The next string is the JSON of a packed value. */
const PACKED = 5;
const UNREAD = 6;
/** Its length follows, in 32 bits. */
const LIST = 7;
/** Each entry follows as the number of its key, from 1, and its value. Zero ends them. */
const OBJECT = 8;

const MAX_DEPTH = 200;
const FIRST_BYTES = 2048;
const MAX_SPARE_BYTES = 2 ** 19;
const MAX_BYTES = 2 ** 24;
/** What a string costs beside its characters. */
const STRING_BYTES = 8;

/** A tape as JSON. */
export interface SentTape {
  count: number;
  /** In base64. */
  bytes: string;
  keys: string[];
  strings: string[];
}

/** One key at one place. Objects at a place mostly have the same keys, so each key foretells the next. */
interface Field {
  key: string;
  number: number;
  /** Undefined where the model does not read the key. */
  place: Place | undefined;
  next: Field | undefined;
}

class Place {
  first: Field | undefined = undefined;
  readonly fields = new Map<string, Field>();
  /** Undefined where every key is kept. */
  readonly known: KnownKeys | undefined;

  constructor(known?: KnownKeys) {
    this.known = known;
  }
}

const tooLarge = () => new RulingError("limit-exceeded", "it takes more than 16 MB");

/** Whether the engine reads an instance of a class by its keys, as it does a plain object. */
const isStructure = (value: object): boolean =>
  Object.prototype.toString.call(value) === "[object Object]" &&
  !(Symbol.iterator in value || value instanceof Context || isTemporal(value));

/** The memory of the last tape that was sealed. Writing it again costs far less than writing fresh pages. */
let spare: DataView | undefined;

export class Tape {
  count = 0;
  /** Whether the last record's outputs held a value that is no plain JSON, which is a Decimal. */
  hasPackedOutput = false;
  private view: DataView;
  private room: number;
  private at = 0;
  private textSize = 0;
  private isWriting = false;
  private readonly keys: string[] = [];
  private readonly strings: string[] = [];
  private readonly inputs: Place;
  private readonly others = new Place();

  /** The values of the inputs' keys that are not `known` are left out. */
  constructor(known?: KnownKeys) {
    this.inputs = new Place(known);
    this.view = spare ?? new DataView(new ArrayBuffer(FIRST_BYTES));
    this.room = this.view.byteLength;
    spare = undefined;
  }

  /** Keeps only the memory that it has filled. Nothing is added afterwards. */
  seal(): void {
    const { view, at } = this;
    this.view = new DataView(view.buffer.slice(0, at));
    this.room = at;
    if (view.byteLength <= MAX_SPARE_BYTES) spare = view;
  }

  get size(): number {
    return this.at + this.textSize;
  }

  /** Adds a record whole, or throws and adds nothing. */
  add(time: number, reference: string | undefined, inputs: object, outputs: object, rest: object | undefined): void {
    if (this.isWriting) throw new RulingError("usage", "a getter of one call's inputs made another call");
    const { at, textSize } = this;
    const { length } = this.strings;
    this.isWriting = true;
    try {
      if (at + 16 > this.room) this.grow();
      this.view.setFloat64(at, time, true);
      this.at = at + 8;
      if (reference === undefined) this.view.setUint8(this.at++, NULL);
      else this.text(STRING, reference);
      if (rest === undefined) this.view.setUint8(this.at++, NULL);
      else this.entries(rest, this.others, 0);
      this.entries(inputs, this.inputs, 0);
      this.hasPackedOutput = false;
      this.entries(outputs, this.others, 0);
      if (this.textSize - textSize > MAX_BYTES) throw tooLarge();
      this.count++;
    } catch (error) {
      this.at = at;
      this.textSize = textSize;
      this.strings.length = length;
      throw error;
    } finally {
      this.isWriting = false;
    }
  }

  toJSON(): SentTape {
    const { count, keys, strings } = this;
    return { count, bytes: Buffer.from(this.view.buffer, 0, this.at).toString("base64"), keys, strings };
  }

  private value(value: unknown, place: Place, depth: number): void {
    // This leaves room for any one tag with what follows it, and for a key's number.
    if (this.at + 16 > this.room) this.grow();
    if (typeof value === "string") this.text(STRING, value);
    else if (typeof value === "number" && value - value === 0) {
      this.view.setUint8(this.at, NUMBER);
      this.view.setFloat64(this.at + 1, value, true);
      this.at += 9;
    } else if (value === undefined || value === null) this.view.setUint8(this.at++, NULL);
    else if (typeof value === "boolean") this.view.setUint8(this.at++, value ? TRUE : FALSE);
    else this.compound(value, place, depth + 1);
  }

  private text(tag: number, text: string): void {
    this.view.setUint8(this.at++, tag);
    this.strings.push(text);
    this.textSize += text.length + STRING_BYTES;
  }

  private compound(value: object, place: Place, depth: number): void {
    if (depth > MAX_DEPTH) throw new RulingError("limit-exceeded", `it is nested more than ${MAX_DEPTH} levels deep`);
    if (Array.isArray(value)) {
      const { length } = value;
      this.view.setUint8(this.at, LIST);
      this.view.setUint32(this.at + 1, length, true);
      this.at += 5;
      for (let index = 0; index < length; index++) this.value(value[index], place, depth);
    } else if (isPlainObject(value) || isStructure(value)) {
      this.entries(value, place, depth);
    } else {
      this.text(PACKED, JSON.stringify(metered(defaultLimits, pack, value, depth)));
      this.hasPackedOutput = true;
    }
  }

  private entries(object: object, place: Place, depth: number): void {
    if (this.at + 16 > this.room) this.grow();
    this.view.setUint8(this.at++, OBJECT);
    let previous: Field | undefined;
    let field = place.first;
    for (const key in object) {
      const value = (object as Record<string, unknown>)[key];
      if (value === undefined) continue;
      if (field === undefined || field.key !== key) field = this.fieldAt(place, key, previous);
      if (this.at + 16 > this.room) this.grow();
      this.view.setUint32(this.at, field.number, true);
      this.at += 4;
      if (field.place === undefined) this.view.setUint8(this.at++, UNREAD);
      else this.value(value, field.place, depth);
      previous = field;
      field = field.next;
    }
    if (this.at + 16 > this.room) this.grow();
    this.view.setUint32(this.at, 0, true);
    this.at += 4;
  }

  private fieldAt(place: Place, key: string, previous: Field | undefined): Field {
    let field = place.fields.get(key);
    if (field === undefined) {
      const known = place.known?.at(key);
      const inner = place.known && !known ? undefined : new Place(known);
      field = { key, number: this.keys.push(key), place: inner, next: undefined };
      place.fields.set(key, field);
      this.textSize += key.length + STRING_BYTES;
    }
    if (previous) previous.next = field;
    else place.first = field;
    return field;
  }

  private grow(): void {
    if (this.room >= MAX_BYTES) throw tooLarge();
    const bytes = new Uint8Array(Math.min(4 * this.room, MAX_BYTES));
    bytes.set(new Uint8Array(this.view.buffer));
    this.view = new DataView(bytes.buffer);
    this.room = bytes.length;
  }
}

/** The parts of one record, with their values packed. Nothing says yet that they have the right types. */
export type TapeEntry = [time: number, reference: Json, rest: Json, inputs: Json, outputs: Json];

/** Throws a `RulingError` where the tape is damaged. */
export function readTape({ count, bytes, keys, strings }: SentTape): TapeEntry[] {
  const buffer = Buffer.from(bytes, "base64");
  const damaged = () => new RulingError("invalid-record", "the records are damaged");
  let at = 0;
  let taken = 0;

  function advance(length: number): number {
    at += length;
    if (at > buffer.length) throw damaged();
    return at - length;
  }

  function entry(list: string[], index: number): string {
    if (index >= list.length) throw damaged();
    return list[index];
  }

  /** Packing it again leaves only what a value can give. */
  function packed(text: string, depth: number): Json {
    try {
      return metered(defaultLimits, pack, unpack(JSON.parse(text)), depth);
    } catch {
      throw damaged();
    }
  }

  function object(depth: number): Json {
    const entries: JsonObject = {};
    for (let number = buffer.readUInt32LE(advance(4)); number > 0; number = buffer.readUInt32LE(advance(4)))
      setEntry(entries, entry(keys, number - 1), value(depth));
    return tagOf(entries) ? { $object: entries } : entries;
  }

  function value(depth: number): Json {
    const tag = buffer[advance(1)];
    if (depth > MAX_DEPTH + 1) throw damaged();
    if (tag === STRING) return entry(strings, taken++);
    if (tag === NUMBER) return pack(buffer.readDoubleLE(advance(8)));
    if (tag === OBJECT) return object(depth + 1);
    if (tag <= TRUE) return tag === NULL ? null : tag === TRUE;
    if (tag === UNREAD) return NOT_LOGGED;
    if (tag === PACKED) return packed(entry(strings, taken++), depth);
    if (tag !== LIST) throw damaged();
    const items: Json[] = [];
    for (let left = buffer.readUInt32LE(advance(4)); left > 0; left--) items.push(value(depth + 1));
    return items;
  }

  const entries: TapeEntry[] = [];
  while (at < buffer.length) entries.push([buffer.readDoubleLE(advance(8)), value(0), value(0), value(0), value(0)]);
  if (entries.length !== count || taken !== strings.length) throw damaged();
  return entries;
}
