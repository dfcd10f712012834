// Models are deployed in the format that they have, with the files that they import.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readModel, readSpreadsheet, writeDmn, writeSpreadsheet, writeVdj } from "../../src/formats/index.ts";
import { root, scratch } from "../support.ts";
import { newDatabase, onEachDatabase, serve, sharedService, start } from "./harness.ts";

const table = (fee: number) => `Age,out: Fee\n< 18,${fee}\n>= 18,9\n`;
const importing = (name: string, file: string, reads = "t.Fee") =>
  `# ${name}\n\n## Imports\n\n| Name | File |\n|-|-|\n| t | ${file} |\n\n## ${name}\n\n\`\`\`feel\n2 * ${reads}\n\`\`\`\n`;
const workbook = async (csv: string) =>
  Buffer.from(await writeSpreadsheet(await readSpreadsheet(csv), { format: "xlsx" }));

onEachDatabase((kind) => {
  const service = sharedService(kind);
  const sourceOf = (id: string) => service.send("GET", `/v1/models/${id}/versions/1/source`);
  const ids = async () => (await service.get("/v1/models")).models.map(({ id }) => id);

  test.each([
    ["csv", async () => Buffer.from("\uFEFF# Fees, from May\r\nAge;out: Fee\r\n< 18;1,5\r\n>= 18;9\r\n")],
    ["xlsx", () => workbook(table(1.5))],
    [
      "dmn.md",
      async () =>
        Buffer.from("# M\n## Inputs\n| Name |\n|-|\n| Age |\n## Fee\n| Age | out: Fee |\n|-|-|\n| - | 1.5 |\n"),
    ],
  ])("%s answers, and comes back byte for byte", async (format, make) => {
    const [id, bytes] = [`as-${format}-file`, await make()];
    expect(await service.deploy(id, bytes)).toMatchObject({ format, active: true, errors: 0 });
    expect((await service.evaluate(id, { Age: 3 })).outputs).toEqual({ Fee: 1.5 });
    const download = await sourceOf(id);
    expect(download.bytes).toEqual(bytes);
    expect(download.headers.get("content-disposition")).toContain(`${id}.${format}`);
    expect((await service.deploy(id, bytes)).created).toBe(false);
  });

  test("a GoRules graph is not taken for VDJ", async () => {
    const nodes = ["input", "output"].map((id) => ({ id, name: id, type: `${id}Node` }));
    const graph = { nodes, edges: [{ id: "edge", sourceId: "input", targetId: "output" }] };
    expect(await service.deploy("graph", graph)).toMatchObject({ format: "jdm", active: true });
    expect((await sourceOf("graph")).headers.get("content-disposition")).toContain("graph.json");
  });

  test("a spreadsheet that cannot be read is refused with its cell", async () => {
    const { status, body } = await service.send("PUT", "/v1/models/odd", 'Colour,out: Fee\n"not red, blue",2\n');
    expect([status, body.error.code, body.error.details.diagnostics[0].location.cell]).toEqual([
      400,
      "INVALID_MODEL",
      "A2",
    ]);
  });

  test("a table that is named after its file keeps its name in a new version", async () => {
    const sheet = (days: number) => `Age,out: Fee,out: Days\n-,1,${days}\n`;
    await service.deploy("named?fileName=May.csv", sheet(1));
    await service.deploy("named?fileName=June.csv", sheet(2));
    expect((await service.evaluate("named", { Age: 1 }, { version: 2 })).outputs).toEqual({ May: { Fee: 1, Days: 2 } });
  });

  test("a form brings a model and its import", async () => {
    const body = new FormData();
    for (const [part, name] of [
      ["source", "delivery.dmn.md"],
      ["imports", "zones.csv"],
    ])
      body.append(part, new File([readFileSync(join(root, "examples/delivery", name))], name));
    const reply = await fetch(`${service.url}/v1/models/delivery`, {
      method: "PUT",
      body,
      headers: { "x-api-key": service.key },
    });
    expect(await reply.json()).toMatchObject({
      active: true,
      imports: [{ model: "zones", number: 1 }],
      diagnostics: [],
    });
    const inputs = { Order: { value: 10, weight: 1 }, Speed: "standard", Postcode: "10115" };
    expect((await service.evaluate("delivery", inputs, { decision: "geo.Zone" })).outputs).toEqual({
      "geo.Zone": "city",
    });
  });

  test("imports of imports are pinned to what was sent, and leave the active versions alone", async () => {
    const send = async (fee: number) =>
      service.deploy("top", {
        source: importing("Top", "lib/mid.dmn.md", "t.Mid"),
        imports: {
          "lib/data/fees.xlsx": (await workbook(table(fee))).toString("base64"),
          "./lib/mid.dmn.md": importing("Mid", "data/fees.xlsx"),
        },
      });
    await send(1);
    expect((await send(5)).imports).toMatchObject([
      { model: "mid", number: 2 },
      { model: "fees", number: 2 },
    ]);
    const answers = [
      await service.evaluate("top", { Age: 3 }),
      await service.evaluate("top", { Age: 3 }, { version: 2 }),
      await service.evaluate("fees", { Age: 3 }),
    ];
    expect(answers.map(({ outputs }) => outputs)).toEqual([{ Top: 4 }, { Top: 20 }, { Fee: 1 }]);
    expect((await send(5)).created).toBe(false);
  });

  test.each([
    ["a stale expectation", "?expectedLatest=7", { "half.csv": table(1) }, /latest/],
    ["a file that nothing imports", "", { "half.csv": table(1), "other.csv": table(1) }, /nothing imports other\.csv/],
    ["a broken import", "", { "half.csv": "<definitions" }, /half\.csv/],
    ["two files of one name", "", { "half.csv": table(1), "old/half.csv": table(2) }, /both be the model "half"/],
  ])("%s stores nothing", async (_, query, imports, message) => {
    const before = await ids();
    const { status, body } = await service.send("PUT", `/v1/models/whole${query}`, {
      source: importing("Whole", "half.csv"),
      imports,
    });
    expect([status >= 400 && status < 500, body.error.message]).toEqual([true, expect.stringMatching(message)]);
    expect(await ids()).toEqual(before);
  });

  test("the key must be for each import too", async () => {
    const limited = await service.as(["deploy"], { models: ["mine"] });
    const sent = { source: importing("Mine", "theirs.csv"), imports: { "theirs.csv": table(1) } };
    expect((await limited.send("PUT", "/v1/models/mine", sent)).status).toBe(403);
    expect(await ids()).not.toContain("theirs");
  });
});

test("serve FOLDER deploys every kind of model, keeps a spreadsheet's bytes, and names what it skips", async () => {
  const model = await readSpreadsheet(table(1));
  const folder = scratch({
    "a.csv": table(1),
    "b.xlsx": await workbook(table(2)),
    "c.json": writeVdj(model),
    "d.dmn": writeDmn(readModel(writeVdj(model))),
    "d.csv": table(3),
    "e.dmn.md": importing("E", "plain.csv"),
    "plain.csv": "Age,Fee\n-,1\n",
    "orders.csv": "Order,Age\n1,30\n",
    "drafts/f.dmn": writeDmn(model),
  });
  const service = await serve([folder, "--database", await newDatabase("SQLite")]);
  expect(service.ready.models.map((each) => each.active && each.model).sort()).toEqual([
    "a",
    "b",
    "c",
    "d",
    "e",
    "plain",
  ]);
  expect((await service.send("GET", "/v1/models/a/versions/1/source")).text).toBe(table(1));
  await service.stop();
  expect(service.output.stderr.match(/(?<=^skipped ).*?(?=: )/gm)).toEqual(
    ["orders.csv", "d.csv", "drafts/f.dmn"].map((file) => join(folder, file)),
  );
});

test("the library hears of what is skipped", async () => {
  const { server } = await start(await newDatabase("SQLite"));
  const skipped = [];
  await server.deployFiles([scratch({ "a.csv": table(1), "old.xls": "" })], {
    onSkipped: (each) => skipped.push(each),
  });
  expect(skipped).toMatchObject([{ reason: expect.stringContaining(".xlsx") }]);
});
