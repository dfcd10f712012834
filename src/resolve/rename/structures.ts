// The places that make contexts, and the uses that force several of them to spell one field alike.
import type { Location } from "../../diagnostics/index.ts";
import type { FeelType } from "../../feel/values/type.ts";

/** What a value may be made by. A list counts as its items, since a path goes through it. */
export type Flow = ReadonlySet<Structure>;

export type Field = NonNullable<FeelType["fields"]>[number];

export class Structure {
  readonly fields = new Map<string, Set<Structure>>();
  /** The names that are read from it, whether it has them or not. */
  readonly asked = new Set<string>();
  /** The types that it is checked against. */
  readonly types = new Set<Structure>();
  /** For a value that comes from outside the model, and may have any field: its name, then the fields that lead to it. */
  given: readonly string[] | undefined;
  /** For a type: its name, and its field of the name that is followed. */
  declared: { name: string; field: Field | undefined } | undefined;
  /** For a function or a service: what holds the flow of each argument, and that of the result. */
  callable: { parameters: readonly { name: string; holder: object }[]; result: object } | undefined;
}

export interface Use {
  structures: readonly Structure[];
  /** The part that spells the name, if any does. */
  site?: object;
  /** Why the field cannot be renamed here. */
  obstacle?: { cause: string; location: Location };
}

export const NOTHING: Flow = new Set();

export const union = (flows: readonly Flow[]): Flow =>
  flows.length === 1 ? flows[0] : new Set(flows.flatMap((flow) => [...flow]));

/** A function that calls itself on a field of its argument would be followed without end. */
const MAX_GIVEN_DEPTH = 12;

/** Flows only grow, so a walk of the model is repeated until none does. */
export class Structures {
  /** The name of the field that is followed. */
  readonly name: string;
  uses: Use[] = [];
  /** For each part that reads a name: the structures that it is sought in. */
  readonly holders = new Map<object, Flow>();
  hasGrown = false;
  private readonly made = new Map<object, Structure>();
  private readonly held = new Map<object, Set<Structure>>();
  private readonly filled = new Set<readonly Field[]>();

  constructor(name: string) {
    this.name = name;
  }

  madeBy(maker: object): Structure {
    if (!this.made.has(maker)) this.made.set(maker, new Structure());
    return this.made.get(maker)!;
  }

  given(maker: object, name: string): Flow {
    this.madeBy(maker).given ??= [name];
    return new Set([this.madeBy(maker)]);
  }

  private grow<Key>(flows: Map<Key, Set<Structure>>, key: Key, more: Flow): Flow {
    const flow = flows.get(key) ?? new Set();
    const before = flows.get(key)?.size;
    for (const each of more) flow.add(each);
    flows.set(key, flow);
    this.hasGrown ||= flow.size !== before;
    return flow;
  }

  /** The flow of a local, a node or a function's result, with `more` added to it. */
  hold(holder: object, more = NOTHING): Flow {
    return this.grow(this.held, holder, more);
  }

  assign(holder: object, flow: Flow): void {
    this.held.set(holder, new Set(flow));
  }

  /** A context whose keys are spelt by `site`. */
  build(site: object, entries: readonly (readonly [string, Flow])[]): Flow {
    const structure = this.madeBy(site);
    for (const [key, flow] of entries) this.grow(structure.fields, key, flow);
    if (structure.fields.has(this.name)) this.uses.push({ structures: [structure], site });
    return new Set([structure]);
  }

  ofType(type: FeelType): Flow {
    const lists = new Set([type]);
    for (const { item } of lists) if (item) lists.add(item);
    const { fields } = [...lists].at(-1)!;
    if (!fields) return NOTHING;
    // An agent's output type shares the fields that it inherits with the type that declares them.
    const field = fields.find(({ name }) => name === this.name);
    const structure = this.madeBy(field ?? fields);
    structure.declared ??= { name: type.name, field };
    if (!this.filled.has(fields)) {
      this.filled.add(fields);
      for (const each of fields) this.grow(structure.fields, each.name, this.ofType(each.type));
    }
    return new Set([structure]);
  }

  /** Those that have the field, or may have it. */
  having(flow: Flow, name = this.name): Structure[] {
    return [...flow].filter(({ given, fields }) => given || fields.has(name));
  }

  read(flow: Flow, name: string, site?: object): Flow {
    for (const structure of flow) {
      const { given, fields, asked } = structure;
      asked.add(name);
      if (!given || fields.has(name)) continue;
      const inner =
        given.length < MAX_GIVEN_DEPTH ? Object.assign(new Structure(), { given: [...given, name] }) : structure;
      this.grow(fields, name, new Set([inner]));
    }
    if (site && name === this.name) {
      this.uses.push({ structures: this.having(flow), site });
      this.holders.set(site, flow);
    }
    return union([...flow].map(({ fields }) => fields.get(name) ?? NOTHING));
  }

  /** A use of all the keys, at any depth, whatever they are. It gives what lies within. */
  readAll(flow: Flow, obstacle: Use["obstacle"]): Flow {
    const all = new Set(flow);
    for (const { fields } of all) for (const inner of fields.values()) for (const each of inner) all.add(each);
    this.uses.push({ structures: this.having(flow), obstacle });
    return all;
  }

  /** Values that are compared, or checked against a type, must spell their fields alike at every depth. */
  match(left: Flow, right: Flow): void {
    const seen = new Map<Structure, Set<Structure>>();
    const pairs = [[left, right]];
    for (const [ones, others] of pairs) {
      for (const one of ones) {
        if (!seen.has(one)) seen.set(one, new Set([one]));
        for (const other of others) {
          if (seen.get(one)!.has(other)) continue;
          seen.get(one)!.add(other);
          if (other.declared) one.types.add(other);
          const structures = this.having(new Set([one, other]));
          if (structures.length === 2) this.uses.push({ structures });
          for (const [name, inner] of one.fields) pairs.push([inner, other.fields.get(name) ?? NOTHING]);
        }
      }
    }
  }

  /** A value keeps the fields that its type does not name. */
  checked(flow: Flow, type: FeelType): Flow {
    const declared = this.ofType(type);
    this.match(flow, declared);
    return union([flow, declared]);
  }
}
