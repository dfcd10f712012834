// `ruling route`, as built.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { root, ruling, scratch } from "../support.ts";

const shop = readFileSync(`${root}/examples/router/shop.csv`, "utf8");
const json = (args: string[], options = {}) => JSON.parse(ruling(["route", ...args, "--json"], options).stdout);

test("routes a text, from an argument or standard input", () => {
  expect(json(["delete my backups", "--language", "de", "--needs-vision"])).toMatchObject({
    route: "hermes",
    risk: "high",
    needs_vision: true,
    ack: "Ich kümmere mich darum.",
  });
  expect(ruling(["route", "-", "--explain"], { input: "stop\n" }).stdout).toMatch(
    /route +cancel[\s\S]*stop alone[\s\S]*Local route, rule 1/,
  );
});

test("asks the agent that the flags name, and says when it fails", () => {
  const cwd = scratch({
    "good.json": '{ "Opinion": { "route": "image", "risk": "low" } }',
    "bad.json": '{ "Opinion": "?" }',
  });
  expect(json(["dessine un renard", "--language", "fr", "--agent", "script:good.json"], { cwd }).route).toBe("image");
  const failed = ruling(["route", "dessine un renard", "--language", "fr", "--agent", "script:bad.json"], { cwd });
  expect(failed).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("clarify"),
    stderr: expect.stringContaining("Opinion"),
  });
});

test("prints the policy, and takes a changed one", () => {
  const cwd = scratch({ "own.vdj": ruling(["route", "policy"]).stdout.replace("stop_word", "halt") });
  expect(json(["stop", "--policy", "own.vdj"], { cwd }).reason_code).toBe("halt");
});

test("trains from CSV or JSON Lines alike, then routes and tests", () => {
  const rows = shop
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => /^"?(.*?)"?,(\w+)$/.exec(line)!);
  const cwd = scratch({
    "shop.csv": shop,
    "typed.csv": shop.replace("where is my parcel,parcel", "Where is my parcel?,Parcel."),
    "lines.jsonl": rows.map(([, text, route]) => JSON.stringify({ text, route })).join("\n"),
    "sheet.csv": `\ufeffShop intents\r\n\r\nIntent;Utterance\r\n${rows.map(([, text, route]) => `${route} ;${text}`).join("\r\n")}`,
  });
  const train = (...args: string[]) =>
    readFileSync(`${cwd}/${json(["train", ...args, "--fallback", "human"], { cwd }).file}`);
  const saved = train("shop.csv");
  expect(train("typed.csv").equals(saved)).toBe(true);
  expect(train("lines.jsonl").equals(saved)).toBe(true);
  expect(train("sheet.csv", "--text-column", "utterance", "--route-column", "intent").equals(saved)).toBe(true);
  expect(json(["track my parcel", "--router", "shop.router"], { cwd }).route).toBe("parcel");

  const check = (least: string) =>
    ruling(
      ["route", "test", `${root}/examples/router/shop-test.csv`, "--router", "shop.router", "--min-accuracy", least],
      { cwd },
    );
  expect(check("50%")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Accuracy[\s\S]*expected \\ given[\s\S]*Worst mistakes/),
  });
  expect(check("1").status).toBe(1);
});

test.each([
  [[""], '"text" is empty'],
  [["hi", "--router", "gap.csv"], "not a saved router"],
  [["train", "gap.csv"], /"route" is missing[\s\S]*gap.csv, line 3/],
  [["train", "other.csv"], /no column "text"[\s\S]*--text-column/],
  [["train", "shop.csv", "--out", "shop.csv"], "would replace its own examples"],
  [["train", "shop.csv", "--validation", "new.csv"], /"jobs"[\s\S]*new.csv, line 2/],
  [["test", "absent.csv"], "absent.csv"],
])("%j is refused", (args, message) => {
  const cwd = scratch({
    "shop.csv": shop,
    "gap.csv": "text,route\nhi,a\nho,\n",
    "other.csv": "a,b\nhi,x\n",
    "new.csv": "text,route\nhi,jobs\n",
  });
  const { status, stderr } = ruling(["route", ...args], { cwd });
  expect(status).toBe(2);
  expect(stderr).toMatch(message);
});

test("a correction is kept in a file, and learnt by a trained router and by the assistant's", () => {
  const cwd = scratch({ "shop.csv": shop });
  const correct = (text: string, route: string, file: string) =>
    json(["correct", text, route, "--corrections", file], { cwd });
  correct("the mug was cracked", "parcel", "shop.jsonl");
  expect(correct("The mug was cracked!", "refund", "shop.jsonl").corrections).toBe(1);
  expect(json(["train", "shop.csv", "--corrections", "shop.jsonl"], { cwd })).toMatchObject({
    examples: 37,
    diagnostics: [{ code: "few-route-examples" }],
  });
  expect(json(["the mug was cracked", "--router", "shop.router"], { cwd }).route).toBe("refund");
  correct("what is a zorblat", "image", "own.jsonl");
  expect(json(["what is a zorblat", "--corrections", "own.jsonl"], { cwd }).route).toBe("image");
});

test.each([
  ["", '{"text":"hello","route":"b"}\n'],
  [
    '{"Text":"bye","Route":"a", "id":7}\n\n{"Text":"Hello!","Route":"a"}\n{"Text":"why","Route":"a","by":{"n":1.50}}',
    '{"Text":"bye","Route":"a", "id":7}\n{"Text":"why","Route":"a","by":{"n":1.50}}\n{"Text":"hello","Route":"b"}\n',
  ],
])("a correction leaves the other lines of %j as they are", (before, after) => {
  const cwd = scratch({ "own.jsonl": before });
  json(["correct", "hello", "b", "--corrections", "own.jsonl"], { cwd });
  expect(readFileSync(`${cwd}/own.jsonl`, "utf8")).toBe(after);
});

test.each([
  '[{"text":"hello","route":"a"},{"text":"bye","route":"a"}]',
  '{"text":"hello","route":"a"}\r{"text":"bye","route":"a"}\r',
])("a correction does not change %j, whose examples share a line", (before) => {
  const cwd = scratch({ "own.jsonl": before });
  const { stderr } = ruling(["route", "correct", "hello", "b", "--corrections", "own.jsonl"], { cwd });
  expect(stderr).toContain("the file is not JSON Lines");
  expect(readFileSync(`${cwd}/own.jsonl`, "utf8")).toBe(before);
});
