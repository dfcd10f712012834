// Models of many shapes, drawn from a seed. Each choice has a name, so that an edit draws just one of them afresh.
import { createHash } from "node:crypto";
import { Decimal } from "../../src/index.ts";
import { modelOf, tableOf } from "./models.ts";

const quoted = (texts: string[]) => texts.map((text) => `"${text}"`);
const BIG = "9007199254740993";

/** For each kind: its types, the constants that logic names, and inputs on and between those. */
const kinds = {
  number: {
    types: ["number", "number", "", "number:[0..2]", "number:0,1,2", "double"],
    constants: ["0", "1", "2"],
    values: [-1, 0, 0.5, 1, 1.5, 2, 3],
  },
  big: {
    types: ["number"],
    constants: ["9007199254740992", BIG, `${BIG}.5`],
    values: [0, ...["9007199254740992", "9007199254740992.5", BIG, `${BIG}.25`, `${BIG}.5`, "1e17"].map(Decimal)],
  },
  string: {
    types: ["string", "string", "", 'string:"a","b"', 'string:not("c")'],
    constants: quoted(["a", "b", "c"]),
    values: ["", "a", "ab", "b", "bb", "c", "z"],
  },
  boolean: { types: ["boolean", ""], constants: ["true", "false"], values: [true, false] },
  date: {
    types: ["date"],
    constants: [2, 3, 5].map((day) => `date("2026-01-0${day}")`),
    values: [1, 2, 3, 4, 5, 6].map((day) => `2026-01-0${day}`),
  },
  time: {
    types: ["time"],
    constants: ["10:00:00", "23:59:59", "10:00:00Z", "12:00:00+02:00"].map((text) => `time("${text}")`),
    values: ["09:00:00", "10:00:00", "11:00:00", "23:59:59", "23:59:59.5", "09:00:00Z", "11:00:00+01:00", "11:00:00Z"],
  },
  moment: {
    types: ["date and time"],
    constants: ["10:00:00Z", "12:00:00@Europe/Paris", "10:00:00"].map((text) => `date and time("2026-01-02T${text}")`),
    values: [
      "09:00:00Z",
      "11:00:00+01:00",
      "10:30:00Z",
      "11:00:00Z",
      "12:00:00Z",
      "09:00:00",
      "10:00:00",
      "11:00:00",
    ].map((text) => `2026-01-02T${text}`),
  },
  duration: {
    types: ["days and time duration"],
    constants: ["P0D", "PT24H", "P2D"].map((text) => `duration("${text}")`),
    values: ["-P1D", "P0D", "PT1H", "P1D", "PT36H", "P2D", "P3D"],
  },
  list: { types: ["texts", ""], constants: ['["a"]', '["a", "b"]', "[]"], values: [[], ["a", "b"], ["b", "c"]] },
};
type Kind = keyof typeof kinds;
interface Name {
  name: string;
  kind: Kind;
}

const inputKinds = [
  ...Object.keys(kinds),
  ...Array(3).fill(["number", "number", "string", "boolean"]).flat(),
] as Kind[];
const policies = "UNIQUE,UNIQUE,FIRST,FIRST,FIRST,ANY,PRIORITY,PRIORITY,C+,C<,C>,C#,COLLECT,RULE ORDER,OUTPUT ORDER";
const dialects = [
  ...Array(5).fill({}),
  { namespace: "https://kie.apache.org/dmn/1" },
  { namespace: "http://camunda.org/schema/1.0/dmn" },
  { dialect: "camunda" },
  { dialect: "camunda7" },
];

/** `edited` names the choice to draw afresh. */
export function varied(seed: number, edited?: string) {
  const choices = new Set<string>();
  const below = (count: number, choice: string): number => {
    choices.add(choice);
    const drawn = createHash("md5").update(`${seed} ${choice}`).digest();
    return (drawn.readUInt16LE(0) + (choice === edited ? 1 + (drawn[2] % Math.max(1, count - 1)) : 0)) % count;
  };
  const pick = <Item>(items: readonly Item[], choice: string): Item => items[below(items.length, choice)];
  const times = <Item>(count: number, make: (at: number) => Item): Item[] =>
    Array.from({ length: count }, (_, at) => make(at));
  const constant = (kind: Kind, at: string) => pick(kinds[kind].constants, `${at} constant`);

  function expression(kind: Kind, names: Name[], at: string, depth = 0): string {
    const own = names.filter((each) => each.kind === kind);
    const inner = (of: Kind, part: string) => expression(of, names, `${at} ${part}`, depth + 1);
    const form = below(depth < 2 ? 9 : 5, `${at} form`);
    if (form === 0) return below(5, `${at} odd`) > 0 ? constant(kind, at) : pick(["null", '"a"', "1"], `${at} stray`);
    if (form < 5) return own.length > 0 ? pick(own, `${at} name`).name : constant(kind, at);
    if (form === 5)
      return `(if ${condition(names, `${at} if`, depth + 1)} then ${inner(kind, "then")} else ${inner(kind, "else")})`;
    if (kind === "boolean") return condition(names, at, depth + 1);
    const forms = {
      number: [
        () => `(${inner(kind, "left")} ${pick(["+", "-", "*", "/"], `${at} operator`)} ${inner(kind, "right")})`,
        () => `${pick(["abs", "floor", "-"], `${at} function`)}(${inner(kind, "argument")})`,
        () => `string length(${inner("string", "argument")})`,
        () => `count(${inner("list", "argument")})`,
        () => `{k: ${inner(kind, "entry")}}.k`,
      ],
      string: [
        () => `(${inner(kind, "left")} + ${inner(kind, "right")})`,
        () => `lower case(${inner(kind, "argument")})`,
      ],
      date: [() => `(${inner(kind, "left")} + duration("P1D"))`],
      list: [() => `[${inner("string", "first")}, ${inner("string", "second")}]`],
    }[kind as string];
    return forms ? pick<() => string>(forms, `${at} operation`)() : inner(kind, "plain");
  }

  function condition(names: Name[], at: string, depth = 0): string {
    const { name, kind } = pick(names, `${at} subject`);
    const form = below(depth < 2 ? 8 : 5, `${at} shape`);
    const inner = (part: string) => condition(names, `${at} ${part}`, depth + 1);
    if (form === 5) return `not(${inner("negated")})`;
    if (form > 5) return `(${inner("left")} ${form === 6 ? "and" : "or"} ${inner("right")})`;
    if (kind === "list") return `list contains(${name}, ${constant("string", at)})`;
    if (form === 0) return `(${below(2, `${at} tested`) ? name : expression(kind, names, `${at} tested`, 1)} = null)`;
    if (form === 3 && kind !== "boolean" && below(3, `${at} between`) === 0)
      return `(${name} between ${constant(kind, `${at} low`)} and ${constant(kind, `${at} high`)})`;
    if (form === 1) return `(${name} in (${test(kind, names, at)}))`;
    const operator = pick(kind === "boolean" ? ["=", "!="] : ["<", "<=", ">", ">=", "=", "!="], `${at} comparison`);
    return `(${name} ${operator} ${form === 2 ? expression(kind, names, `${at} other`, 2) : constant(kind, at)})`;
  }

  function test(kind: Kind, names: Name[], at: string): string {
    const form = below(14, `${at} test`);
    const bound = (part: string) =>
      below(8, `${at} ${part} varies`) > 0
        ? constant(kind, `${at} ${part}`)
        : expression(kind, names, `${at} ${part}`, 2);
    if (form === 0) return "null";
    if (kind === "list") return form < 10 ? `list contains(?, ${constant("string", at)})` : "count(?) > 1";
    if (form === 1)
      return condition([{ name: "?", kind }, { name: "?", kind }, ...names], `${at} ?`, 1).replace(/^/, "? = ? and ");
    if (kind === "boolean" || form < (kind === "string" ? 11 : 5)) return bound("point");
    if (form % 3 > 0) return `${pick(["<", "<=", ">", ">=", "!="], `${at} side`)} ${bound("bound")}`;
    const from = below(2, `${at} from`);
    const ends = kinds[kind].constants.slice(kind === "time" ? 0 : from);
    return `${pick(["[", "("], `${at} open`)}${below(6, `${at} loose`) ? ends[0] : bound("end")}..${ends[1]}${pick(["]", ")"], `${at} close`)}`;
  }

  function cell(kind: Kind, names: Name[], at: string): string {
    const form = below(10, `${at} cell`);
    if (form < 3) return "-";
    const tests = times(form === 3 ? 2 : 1, (each) => test(kind, names, `${at} ${each}`)).join(", ");
    return form === 4 ? `not(${tests})` : tests;
  }

  const typeOf = (kind: Kind, at: string) =>
    [kinds[kind].types[0], "", "", "", "", below(3, `${at} wrong`) ? "" : "string"][below(6, `${at} type`)];
  const allowed = (kind: Kind, at: string) =>
    below(6, `${at} allowed`) === 0
      ? {
          values: kinds[kind === "list" ? "string" : kind].constants
            .slice(below(2, `${at} fewer`))
            .reverse()
            .join(", "),
        }
      : {};

  function table(name: string, wanted: Kind, names: Name[]) {
    const policy = pick(policies.split(","), `${name} policy`);
    const kind = /^C[+#]/.test(policy) ? "number" : wanted;
    const columns = times(1 + below(3, `${name} columns`), (column) => {
      const at = `${name} column ${column}`;
      const read = pick([...names, names.at(-1)!], at);
      const text = below(5, `${at} computed`) ? read.name : expression(read.kind, names, at, 1);
      const type =
        read.kind === "number" && dialect === "camunda7" ? pick(["double", "integer", ""], at) : typeOf(read.kind, at);
      return { kind: read.kind, clause: { expression: text, type_ref: type || undefined, ...allowed(read.kind, at) } };
    });
    const output = (at: string) =>
      below(5, `${at} computed`) ? constant(kind, at) : below(4, `${at} blank`) ? expression(kind, names, at, 1) : "";
    const outputs = times(below(5, `${name} outputs`) ? 1 : 2, (each) => ({
      name: each === 0 ? name : `${name}b`,
      type_ref: typeOf(kind, `${name} output ${each}`) || undefined,
      ...allowed(kind, `${name} output ${each}`),
      ...(/^(?:PRIO|OUTP)/.test(policy) && below(4, `${name} ranks`) && { values: kinds[kind].constants.join(", ") }),
      ...(below(5, `${name} default ${each}`) === 0 && { default_value: output(`${name} default ${each}`) }),
    }));
    const rules = times(1 + below(5, `${name} rules`), (rule) => [
      ...columns.map((column, at) => cell(column.kind, names, `${name} rule ${rule} when ${at}`)),
      ...outputs.map((_, at) => output(`${name} rule ${rule} then ${at}`)),
    ]);
    if (below(8, `${name} reversed`) === 0) rules.reverse();
    const isList = /COLLECT|ORDER/.test(policy);
    return {
      logic: tableOf({ policy, columns: columns.map(({ clause }) => clause), outputs, rules }),
      kind: isList ? ("list" as const) : kind,
      path: outputs.length > 1 ? `.${name}` : "",
    };
  }

  const { dialect, namespace } = pick(dialects, "dialect");
  const inputs = times(2 + below(2, "inputs"), (at) => {
    const kind = pick(inputKinds, `kind ${at}`);
    const isCamunda = dialect || namespace?.includes("camunda");
    const key = at === 0 && below(6, "odd name") === 0 ? "__proto__" : `in${at}`;
    const own = isCamunda && kinds[kind].types.length === 1 ? "number" : kind;
    const isField = at === 1 && below(4, "field") === 0;
    return { key, name: isField ? `${key}.f` : key, kind: own, isField, type: pick(kinds[own].types, `type ${at}`) };
  });
  const names: Name[] = [...inputs];
  const knowledge: { name: string }[] = [];
  const services: object[] = [];
  const decisions = times(1 + below(3, "decisions"), (at) => {
    const name = `D${at}`;
    const wanted = pick(["number", "string", "string", "boolean"] as const, `${name} kind`);
    const form = below(8, `${name} form`);
    let { logic, kind, path } = { logic: {} as object, kind: wanted as Kind, path: "" };
    const literal = (text: string) => ({ kind: "literalExpression", text });
    if (form === 0) logic = literal(expression(kind, names, name));
    else if (form === 1) {
      const entry = table(`E${at}`, kind, names);
      const inner = [...names, { name: `E${at}${entry.path}`, kind: entry.kind }];
      const variable = { name: `E${at}`, type_ref: (!entry.path && typeOf(entry.kind, `E${at}`)) || undefined };
      const result = literal(
        `if ${condition(inner.slice(-2), `${name} result`)} then ${expression(kind, inner, name)} else ${expression(kind, inner, `${name} else`)}`,
      );
      logic = { kind: "context", entries: [{ variable, value: entry.logic }, { value: result }] };
    } else if (form > 2) ({ logic, kind, path } = table(name, kind, names));
    else {
      const parameters = times(2, (each) => ({
        name: `p${each}`,
        kind: pick(names, `${name} parameter ${each}`).kind,
      }));
      const body = table(`K${at}`, kind, parameters);
      const typed = parameters.map((each) => ({
        name: each.name,
        type_ref: typeOf(each.kind, `${name} ${each.name}`) || undefined,
      }));
      const definition = { kind: "functionDefinition", parameters: typed, body: body.logic };
      knowledge.push({ name: `K${at}`, encapsulated_logic: definition } as { name: string });
      const args = parameters.map((each) => expression(each.kind, names, `${name} ${each.name}`, 1));
      [logic, kind] = [literal(`K${at}(${args.join(", ")})${body.path}`), body.kind];
    }
    names.push({ name: dialect === "camunda7" ? name : name + path, kind });
    return { name, logic, type: (!path && typeOf(kind, name)) || undefined };
  });
  if (!dialect && decisions.length > 1 && below(5, "service") === 0)
    services.push({
      name: "S",
      output_decisions: ["D1"],
      input_decisions: ["D0"],
      input_data: inputs.map(({ key }) => key),
    });

  const structures = inputs.flatMap(({ isField, type }) => {
    const [, base, values] = /^([^:]*):?(.*)$/.exec(type)!;
    return isField && type
      ? { name: "holder", components: [{ name: "f", type_ref: base, allowed_values: values || undefined }] }
      : [];
  });
  const source = {
    ...modelOf(
      Object.fromEntries(inputs.map(({ key, isField, type }) => [key, isField && type ? "holder" : type])),
      decisions,
      {
        business_knowledge_models: knowledge,
        item_definitions: [{ name: "texts", type_ref: "string", is_collection: true }, ...structures],
      },
    ),
    decision_services: services,
    namespace,
  };
  /** Inputs of the kinds that the model is meant for, or with `areOdd` also null, absent ones and some of another kind. */
  const cases = (areOdd: boolean): Record<string, unknown>[] =>
    inputs.reduce<Record<string, unknown>[]>(
      (all, { key, kind, isField }) =>
        all.flatMap((each) =>
          [...kinds[kind].values, ...(areOdd ? [null, undefined, kind === "string" ? 1 : "a"] : [])]
            .map((value) => ({ ...each, [key]: isField ? { f: value } : value }))
            .concat(areOdd && isField ? [each, { ...each, [key]: null }] : []),
        ),
      [{}],
    );
  const serviceCases = () =>
    cases(false).flatMap((each) => kinds[names[inputs.length].kind].values.map((D0) => ({ ...each, D0 })));
  return {
    source: JSON.parse(JSON.stringify(source)),
    options: { dialect },
    choices: [...choices],
    cases,
    serviceCases,
  };
}
