// Random models whose texts are lists of tokens, so that they can be written with any spacing and comments.
import fc from "fast-check";
import { ask, document, literal, table } from "../agents/models.ts";

/** Each `N`, `S` and `B` stands for a number, a string and a condition. A `~` joins the words of one name. */
const forms = {
  N: [
    ...["3", "Limit", "Customer . age", "Pet . age", "sum ( Orders . amount )", "count ( Orders [ amount > Limit ] )"],
    ...[
      "( N + N )",
      "( if B then N else N )",
      "string~length ( S )",
      "older ( Customer , N )",
      "Orders [ 1 ] . amount",
    ],
    ...[
      "{ age : N , next : age + 1 } . next",
      "sum ( for o in Orders return o . amount * N )",
      "older ( by : N , person : Customer )",
    ],
    ...["sum ( for Limit in [ N ] return Limit )", "{ who : Customer } . who . age"],
  ],
  S: [
    ...['"age"', "Customer . email", "Customer . city", "( Customer ) . email", 'get~value ( Customer , "email" )'],
    ...[
      "upper~case ( S )",
      "( S + S )",
      "substring ( S , 2 )",
      "( if B then S else S )",
      "( function ( c ) c . email ) ( Customer )",
    ],
    ...["string~join ( for c in [ Customer ] return c . email )", "[ Customer ] [ age > 0 ] [ 1 ] . email"],
  ],
  B: [
    ...[
      "Customer . age > Limit",
      "( N < N )",
      'S = "zed@quux.example"',
      "starts~with ( S , S )",
      "( B and B )",
      "not ( B )",
    ],
    ...["( some o in Orders satisfies o . amount > N )", "N in [ 1 .. 40 ]"],
  ],
};

function tokens(form: string, depth: number): fc.Arbitrary<string[]> {
  const parts = form.split(" ").map((token) => {
    if (!(token in forms)) return fc.constant([token.replace("~", " ")]);
    const choices = forms[token].filter((each) => depth > 0 || !/\b[NSB]\b/.test(each));
    return fc.constantFrom<string>(...choices).chain((each) => tokens(each, depth - 1));
  });
  return fc.tuple(...parts).map((lists) => lists.flat());
}

const texts = {
  number: "N",
  string: "S",
  structure: "{ text : S , size : N , of : Customer }",
  column: "S",
  condition: "B",
  cell: "> N",
  output: "S",
  binding: "S",
  body: "person . age + by",
  last: "[ Number , Text , Both . text , Both . of . age , Rules , Answer , Customer . city ]",
};

export const sketches = fc.record({
  texts: fc.record(Object.fromEntries(Object.entries(texts).map(([name, form]) => [name, tokens(form, 3)]))),
  isTyped: fc.boolean(),
});

export const gaps = fc.array(
  fc.constantFrom(" ", "\n", "\t ", " /* Customer.email */ ", "/* Limit */", " // Absent\n"),
  { minLength: 1 },
);

const structure = (name: string, fields: object, is_collection = false) => ({
  name,
  is_collection,
  components: Object.entries(fields).map(([field, type_ref]) => ({ name: field, type_ref })),
});

const types = [
  structure("tCustomer", { email: "string", age: "number", city: "string" }),
  structure("tPet", { age: "number" }),
  structure("tOrders", { amount: "number" }, true),
];

export const inputs = {
  Customer: { email: "zed@quux.example", age: 37, city: "Leeds" },
  Pet: { age: 4 },
  Orders: [{ amount: 5 }, { amount: 50 }],
  Limit: 20,
};

/** The model as VDJ, with the gaps in turn between its tokens. */
export function written({ texts: sketch, isTyped }, between = [" "]) {
  let at = 0;
  const text = (name: string) => sketch[name].reduce((all, token) => all + between[at++ % between.length] + token);
  const rules = table("FIRST", [], []);
  const vdj = document(
    {
      Number: text("number"),
      Text: text("string"),
      Both: text("structure"),
      Rules: {
        ...rules,
        inputs: [text("column"), text("condition"), "Limit"].map((expression, index) => ({
          expression,
          label: `c${index}`,
        })),
        rules: [
          { when: ['"zed@quux.example", "ZED@QUUX.EXAMPLE"', "-", "-"], then: ['"known"'] },
          { when: ["-", "true", text("cell")], then: [text("output")] },
        ],
      },
      Answer: ask("Is {{.text}} in {{.who.city}}?", { text: text("binding"), who: "Customer" }),
      Last: text("last"),
    },
    { inputs: Object.keys(inputs), functions: { older: [["person", "by"], literal(text("body"))] }, types },
  );
  const typed = ({ name }) => ({ name, variable: { name, type_ref: name === "Limit" ? "number" : `t${name}` } });
  return isTyped ? { ...vdj, input_data: vdj.input_data.map(typed) } : vdj;
}
