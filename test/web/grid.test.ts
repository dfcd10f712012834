// The table editor behaves as a spreadsheet does, in Chromium and in Firefox.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { readModel } from "../../src/formats/index.ts";
import { hasXmllint, moddleWarnings, xsdProblems } from "../formats/validators.ts";
import { type Client, newDatabase, postgres, sharedService, start } from "../service/harness.ts";
import { hasShared } from "../support.ts";
import {
  cellAt,
  eventually,
  expectAccessible,
  field,
  graphAtRest,
  inBrowser,
  open,
  openPart,
  press,
  save,
  textOf,
  typeInCell,
} from "./browser.ts";
import { copyOutside, fromExcel, keys, pasteOutside, RATES, rulesOn } from "./grid.ts";
import { rates, tableOf } from "./models.ts";

const loan = readFileSync("examples/loan/loan.dmn", "utf8");
const status = (page: Page) => textOf(page, "Status of the table");
const headings = (page: Page) => eventually(() => page.locator(".column-name").allTextContents());
const sourceOf = async (service: Client, id: string) => (await service.get(`/v1/models/${id}/versions/2`)).source;

async function openRates(service: Client, id: string) {
  await service.deploy(id, rates);
  const page = await open(service, `/models/${id}/logic/rate`);
  await page.locator(".checks[aria-busy=false]").waitFor();
  await cellAt(page, 1, 1).click();
  return page;
}

/** In Firefox, React does not see what Playwright's `fill` writes. */
async function enter(page: Page, name: string, text: string) {
  await field(page, name).press("Control+a");
  await page.keyboard.type(text);
}

async function dragTo(page: Page, from: Locator, to: Locator) {
  const centreOf = async (element: Locator) => {
    const { x, y, width, height } = (await element.boundingBox())!;
    return [Math.round(x + width / 2), Math.round(y + height / 2)] as const;
  };
  await page.mouse.move(...(await centreOf(from)));
  await page.mouse.down();
  await page.mouse.move(...(await centreOf(to)), { steps: 3 });
  await page.mouse.up();
}

async function pastesFromExcel(service: Client) {
  const page = await openRates(service, "pasted");
  await copyOutside(
    page,
    "Tier\tAmount\tRate\r\ngold\t< 10,000\t5%\r\n\t\t\r\ngold, silver\t10 - 20\t1.5\r\n\t\t0\r\n",
  );
  await cellAt(page, 2, 1).click();
  await keys(page, "Control+v");
  await rulesOn(page).toEqual([RATES[0], '"gold" | < 10000 | 0.05', '"gold", "silver" | [10..20] | 1.5', "- | - | 0"]);
  await status(page).toBe("Pasted 9 cells, and added 1 rule.");
  await keys(page, "Control+z");
  await rulesOn(page).toEqual(RATES);

  // A German sheet with a merged cell, a rounded number, a column that is too narrow, and a note of two lines.
  const rows = ` <tr height=20 style='height:15.0pt'>
  <td rowspan=2 style='height:30.0pt'>basic</td><td>&lt;
  1.500</td><td class=xl65 align=right x:num="0.125">13%</td><td>one<br style='mso-data-placement:same-cell'>
    two</td></tr>
 <tr><td>&gt;=&nbsp;1.500</td><td align=center>####</td><td></td></tr>`;
  await copyOutside(page, 'basic\t< 1.500\t13%\t"one\ntwo"\r\n\t>= 1.500\t2,25\t\r\n', fromExcel(rows, ","));
  await cellAt(page, 1, 1).click();
  await keys(page, "Control+v");
  await rulesOn(page).toEqual(['"basic" | < 1500 | 0.125 | one\ntwo', '"basic" | >= 1500 | 2.25', RATES[2]]);
  await save(page, 2);
  const { outputs } = await service.evaluate("pasted", { Tier: "basic", Amount: 1499 }, { version: 2 });
  expect(outputs).toEqual({ Rate: 0.125 });
}

function likeASpreadsheet() {
  const service = sharedService("SQLite");

  test("typing replaces a cell, Escape cancels, and each undo takes back one cell", async () => {
    const page = await openRates(service, "typed");
    await keys(page, "ArrowRight");
    await page.keyboard.type("65\n[640..720)\n");
    const typed = ['"gold" | 65 | 3', '"silver" | [640..720) | 2', RATES[2]];
    await rulesOn(page).toEqual(typed);
    await page.keyboard.type("999");
    await keys(page, "Escape", "ArrowDown", "Home");
    await page.keyboard.type("b");
    await expectAccessible(page);
    await keys(page, "Tab");
    await page.keyboard.type("< 10,000");
    await page.getByText("Read as < 10000").waitFor();
    await keys(page, "Tab", "7", "Enter");
    await page.keyboard.type("silver");
    await keys(page, "ArrowDown");
    await rulesOn(page).toEqual([...typed, '"basic" | < 10000 | 7', '"silver" | - | ']);
    await keys(page, "Control+z", "Control+z");
    await rulesOn(page).toEqual([...typed, '"basic" | < 10000 | ']);
    await keys(page, "Control+z", "Control+z", "Control+z");
    await rulesOn(page).toEqual([typed[0], RATES[1], RATES[2]]);
    // The undo has selected the cell that it changed.
    await keys(page, "F2", "Backspace", "]", "Control+s");
    await page.getByText("Saved version 2.").waitFor();
    expect(await sourceOf(service, "typed")).toContain("[640..740]");
  });

  test("what can be meant in two ways is refused with both, and values and names are offered", async () => {
    const page = await openRates(service, "offered");
    await typeInCell(page, 1, 2, "1,5");
    await eventually(() => page.getByRole("alert").innerText()).toContain("one number or a list: write 1.5 or 1, 5");
    await cellAt(page, 3, 3).click();
    expect(await page.getByLabel("Rule 1, Amount").inputValue()).toBe("1,5");
    await keys(page, "Escape", "ArrowLeft", "Alt+ArrowDown");
    await eventually(() => page.getByRole("listbox").getByRole("option").allInnerTexts()).toEqual([
      "gold",
      "silver",
      "basic",
    ]);
    await keys(page, "ArrowUp", "Enter");
    await page.keyboard.type("platinum\n");
    await status(page).toBe('Rule 2, Tier: "platinum" is not among the allowed values.');
    await keys(page, "End", "ArrowLeft");
    await page.keyboard.type("2 * ba");
    await keys(page, "ArrowDown", "Enter");
    await rulesOn(page).toEqual(['"basic" | - | 3', '"platinum" | [640..740) | 2', "- | - | 2 * Base rate"]);
    await field(page, "Tier").selectOption({ label: "gold" });
    await enter(page, "Base rate", "21");
    await textOf(page, "Answer").toContain("42");
    // One undo takes back the cell together with the requirement that it brought.
    await press(page, "Undo");
    await save(page, 2);
    expect(readModel(await sourceOf(service, "offered")).decisions[0].requiredInputs).toHaveLength(2);
  });

  test("a block from Excel is pasted cell by cell, from its text and from its HTML", () => pastesFromExcel(service));

  test("a block that cannot be read, is too wide or has another order changes nothing", async () => {
    const page = await openRates(service, "refused");
    await copyOutside(page, "gold\t5\t1\nsilver\t1.500\t2");
    await keys(page, "Control+v");
    await status(page).toMatch(/^Nothing was pasted.*Rule 2, Amount: .*1\.500 with a decimal point, and 1500 with/s);
    await keys(page, "End", "Control+v");
    await status(page).toContain("the cells are 3 columns wide");
    await copyOutside(page, "Rate\tAmount\n1\t5");
    await keys(page, "Home", "ArrowRight", "Control+v");
    await status(page).toContain("the cells of Rate would land in Amount");
    await rulesOn(page).toEqual(RATES);
  });

  test("a range is copied for Excel, cut, and pasted back the same", async () => {
    const page = await openRates(service, "copied");
    await typeInCell(page, 1, 4, "=cmd <b>");
    await keys(page, "Control+Home", "Shift+End", "Shift+ArrowDown", "Control+x");
    await rulesOn(page).toEqual(["- | - | ", "- | - | ", RATES[2]]);
    const { text, html } = await pasteOutside(page);
    expect(text).toBe("gold\t-\t3\t'=cmd <b>\nsilver\t[640..740)\t2\t");
    expect(html).toMatch(/<td x:num="3">3<\/td><td[^>]*>'=cmd &lt;b/);
    await keys(page, "Control+v");
    await rulesOn(page).toEqual([`${RATES[0]} | =cmd <b>`, RATES[1], RATES[2]]);
    await cellAt(page, 3, 3).click();
    await keys(page, "Control+c");
    await dragTo(page, cellAt(page, 1, 2), cellAt(page, 2, 3));
    await keys(page, "Control+v");
    await rulesOn(page).toEqual(['"gold" | 1 | 1 | =cmd <b>', '"silver" | 1 | 1', RATES[2]]);
  });

  test("cells are filled, and rules and columns moved, by the pointer", async () => {
    const page = await openRates(service, "dragged");
    await typeInCell(page, 1, 2, "[540..640)");
    await dragTo(page, cellAt(page, 1, 2), cellAt(page, 2, 3));
    await dragTo(page, page.locator(".fill-handle"), cellAt(page, 4, 3));
    const filled = ['"gold" | [540..640) | 3', RATES[1], "- | [740..840) | 1", "- | [840..940) | 0"];
    await rulesOn(page).toEqual(filled);
    const number = page.getByRole("rowheader").first();
    await number.click();
    await dragTo(page, number, page.getByRole("rowheader").nth(2));
    await rulesOn(page).toEqual([filled[1], filled[2], filled[0], filled[3]]);
    const [tier, amount] = [1, 2].map((at) => page.getByRole("columnheader").nth(at));
    await tier.click();
    await dragTo(page, tier, amount);
    await headings(page).toEqual(["Amount", "Tier", "Rate", "Note"]);
    await cellAt(page, 2, 1).click({ button: "right" });
    await expectAccessible(page);
    await page.getByRole("menuitem", { name: "Remove the rule" }).click();
    await rulesOn(page).toEqual(['[640..740) | "silver" | 2', '[540..640) | "gold" | 3', "[840..940) | - | 0"]);
  });

  test("the keyboard alone reshapes a table, which is saved as valid DMN", async () => {
    const page = await openRates(service, "keyed");
    await keys(page, "Control+Shift+d", "Alt+Shift+ArrowDown", "Control+Enter", "Shift+Space", "Control+d");
    await rulesOn(page).toEqual([RATES[0], RATES[1], RATES[0], RATES[0], RATES[2]]);
    await keys(page, "Control+Delete", "Control+Home", "Alt+Shift+ArrowRight", "ArrowUp", "Shift+F10");
    await page.getByRole("menuitem", { name: "Add a condition" }).press("Enter");
    await eventually(() => page.locator("input:focus[aria-haspopup]").count()).toBe(1);
    await page.keyboard.type("since");
    await keys(page, "ArrowDown", "Enter");
    await expectAccessible(page);
    await keys(page, "Enter");
    await headings(page).toEqual(["Amount", "Tier", "Customer since", "Rate", "Note"]);
    await page.keyboard.type("before 1 March 2020\n");
    await keys(page, "Escape", "Tab");
    expect(await page.locator("[role=grid]:focus-within").count()).toBe(0);
    await page.getByLabel("Hit policy").selectOption("COLLECT+SUM");
    await save(page, 2);

    const source = await sourceOf(service, "keyed");
    expect(readModel(source).decisions[0]).toMatchObject({
      requiredInputs: [{ target: "tier" }, { target: "amount" }, { target: "since" }],
      logic: { inputs: [{}, {}, { expression: { text: "Customer since", typeRef: "date" } }] },
    });
    const inputs = { Tier: "gold", Amount: 1, "Customer since": "2020-02-29" };
    const rateOf = async (given: object) => (await service.evaluate("keyed", given, { version: 2 })).outputs.Rate;
    expect([await rateOf(inputs), await rateOf({ ...inputs, "Customer since": "2020-03-01" })]).toEqual([7, 4]);
    expect(await moddleWarnings(source)).toEqual([]);
    if (hasXmllint && hasShared) expect(xsdProblems({ source }, "1.3")).toEqual([]);
  });

  test("a long table draws what is in view, is searched, and stays VDJ", async () => {
    const rules = Array.from({ length: 5000 }, (_, at) => ({ when: [`[${at}..${at + 1})`], then: [`"band ${at}"`] }));
    await service.deploy("large", tableOf("Bands", rules));
    const page = await open(service, "/models/large/logic/table");
    await enter(page, "Amount", "4321.5");
    await typeInCell(page, 4322, 2, "special");
    await textOf(page, "Answer").toContain("special");
    expect(await page.getByRole("row").count()).toBeLessThan(60);
    // The grid has the focus, so the marks come from a worker.
    await typeInCell(page, 4323, 1, "feel: > 0");
    await eventually(() => page.locator("[data-fired]").count()).toBe(2);
    await eventually(() => cellAt(page, 4323, 1).getAttribute("data-failed")).toBe(null);
    expect(await cellAt(page, 4324, 1).getAttribute("data-failed")).toBe("");
    await keys(page, "Control+z");
    await textOf(page, "Answer").toContain("special");
    await expectAccessible(page);
    await keys(page, "Control+f");
    await page.keyboard.type("band 777");
    await keys(page, "Escape", "Control+Delete");
    await textOf(page, "Checks").toContain("[777..778)");
    await save(page, 2);
    const expected = rules.with(4321, { ...rules[4321], then: ['"special"'] }).toSpliced(777, 1);
    expect(JSON.parse(await sourceOf(service, "large")).decisions[0].logic.rules).toEqual(expected);
  });
}

inBrowser("the grid in Chromium", likeASpreadsheet);
inBrowser("the grid in Firefox", likeASpreadsheet, "Firefox");

inBrowser("the grid and its model", () => {
  const service = sharedService("SQLite");
  const applicant = JSON.parse(readFileSync("examples/loan/applicant.json", "utf8"));
  const answerOf = async (id: string, version: number) => (await service.evaluate(id, applicant, { version })).outputs;

  async function renameBox(page: Page, id: string, name: string) {
    await page.locator(`[data-element-id=${id}] .djs-hit`).dblclick({ force: true, position: { x: 90, y: 12 } });
    await keys(page, "Control+a");
    await page.keyboard.type(`${name}\n`);
  }

  test.skipIf(!postgres)("a pasted block is saved on PostgreSQL (needs source .ci/postgres)", async () =>
    pastesFromExcel(await start(await newDatabase("PostgreSQL"))),
  );

  test("a rename in the graph follows every use, is one undo step, or is refused, and a box in use stays", async () => {
    await service.deploy("loan", loan);
    const page = await open(service, "/models/loan");
    const box = () => eventually(() => page.locator("[data-element-id=risk] .djs-label").textContent());
    await graphAtRest(page);
    await renameBox(page, "risk", "Age");
    await page.getByText("It was not renamed.").waitFor();
    await box().toBe("Risk");
    await renameBox(page, "risk", "Grade");
    await page.getByText("Unsaved", { exact: true }).waitFor();
    await keys(page, "Control+z");
    await box().toBe("Risk");
    await keys(page, "Control+y");
    await box().toBe("Grade");
    await page.locator("[data-element-id=risk] .djs-hit").click({ force: true, position: { x: 90, y: 12 } });
    await keys(page, "Delete");
    await page.getByText("Remove “Grade”?").waitFor();
    await press(page, "Keep it");
    await box().toBe("Grade");
    await save(page, 2);
    expect(await service.get("/v1/models/loan/versions/2")).toMatchObject({ errors: 0 });
    expect(await sourceOf(service, "loan")).not.toMatch(/<text>[^<]*\bRisk\b/);
    expect(await answerOf("loan", 2)).toEqual(await answerOf("loan", 1));
  });

  test("a new column's requirement gets its arrow in the graph, and boxes are removed there", async () => {
    await service.deploy("arrow", loan);
    const page = await open(service, "/models/arrow");
    await graphAtRest(page);
    const arrows = await page.locator(".djs-connection").count();
    await openPart(page, "Risk");
    await press(page, "Add a column");
    await page.getByRole("menuitem", { name: "Condition" }).click();
    const offered = () => page.getByRole("listbox").getByRole("option").allTextContents();
    await eventually(offered).toContain("Loan.amount number");
    // These depend on Risk.
    expect((await offered()).join()).not.toMatch(/Risk|Rate|Offer/);
    await page.getByRole("option", { name: "Age number" }).click();
    await press(page, "Add column");
    await openPart(page, "Graph");
    await eventually(() => page.locator(".djs-connection").count()).toBe(arrows + 1);
    for (const id of ["offer", "risk"]) {
      await graphAtRest(page);
      await page.locator(`[data-element-id=${id}] .djs-hit`).click({ force: true, position: { x: 90, y: 12 } });
      await keys(page, "Delete");
    }
    await press(page, "Remove it anyway");
    await eventually(() => page.locator("[data-element-id=risk], [data-element-id=offer]").count()).toBe(0);
    await save(page, 2);
    expect(readModel(await sourceOf(service, "arrow")).decisions).toHaveLength(4);
  });

  test("a removed condition takes its arrow along, and a result that is read goes only after a question", async () => {
    const text = [
      ...["# Fees", "## Inputs", "| Name | Type |\n|---|---|\n| Weight | number |"],
      ...["## Double", "```feel\nWeight * 2\n```", "## Band"],
      "| Weight | Double | out: fee | out: days |\n|---|---|---|---|\n| - | - | 4 | 1 |",
      ...["## Total", "```feel\nBand.fee + 1\n```\n"],
    ].join("\n\n");
    await service.deploy("narrow", text);
    const page = await open(service, "/models/narrow/logic/Band");
    async function onColumn(name: string, item: string) {
      await page.getByRole("columnheader", { name }).click({ button: "right" });
      await page.getByRole("menuitem", { name: item }).click();
    }
    await onColumn("Double", "Remove the column");
    await status(page).toBe("Removed Double. Nothing reads Double now, so the model’s answer includes it.");
    // Without the other result, the fee would lose its name.
    await onColumn("days", "Remove the column");
    await page.getByText("It is still used by “Total”.").waitFor();
    await keys(page, "Control+z");
    await press(page, "Keep it");
    await headings(page).toEqual(["Weight", "fee", "days", "Note"]);

    await onColumn("days", "Edit the column");
    await page.getByRole("dialog").getByLabel("Heading").fill("Working days");
    await press(page, "Apply");
    await page.locator(".stage").getByLabel("Name", { exact: true }).fill("Tariff");
    await keys(page, "Control+s");
    await page.getByText("Saving dropped what Markdown has no place for: 1 label.").waitFor();
    expect(await sourceOf(service, "narrow")).toContain("Tariff.fee + 1");
    expect((await service.evaluate("narrow", { Weight: 3 }, { version: 2 })).outputs).toEqual({ Double: 6, Total: 5 });
  });

  test("a table within a Markdown model's context reads its entries, and a result's new name is followed", async () => {
    const text = [
      ...["# Fees", "## Inputs", "| Name | Type |\n|---|---|\n| Weight | number |", "## Parts"],
      ...["### Double", "```feel\nWeight * 2\n```", "### Band"],
      "| Weight | out: fee | out: days |\n|---|---|---|\n| < 5 | 4 | 1 |\n| >= 5 | 9 | 2 |",
      ...["## Total", "```feel\nParts.Band.fee + 1\n```\n"],
    ].join("\n\n");
    await service.deploy("fees", text);
    const page = await open(service, "/models/fees/logic/Parts");
    await typeInCell(page, 2, 2, "Double + 3");
    await page.getByRole("columnheader", { name: "fee" }).dblclick();
    await page.getByRole("dialog").getByLabel("Name", { exact: true }).fill("price");
    await press(page, "Apply");
    await cellAt(page, 1, 1).click();
    await keys(page, "Control+Enter", "5", "Tab", "8", "Tab", "1", "Enter");
    await page.keyboard.type("> 5\n");
    await save(page, 2);
    const saved = await service.get("/v1/models/fees/versions/2");
    expect(saved).toMatchObject({
      format: "dmn.md",
      errors: 0,
      source: expect.stringContaining("Parts.Band.price + 1"),
    });
    const totalOf = async (Weight: number) =>
      (await service.evaluate("fees", { Weight }, { version: 2 })).outputs.Total;
    expect([await totalOf(5), await totalOf(10)]).toEqual([9, 24]);
  });
});
