// Inputs, types, entries, imports and an agent's policy are edited with no look at the text.
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { readModel } from "../../src/formats/index.ts";
import { sharedService } from "../service/harness.ts";
import { eventually, expectAccessible, field, inBrowser, open, openPart, press, save, textOf } from "./browser.ts";
import { libraryOf } from "./libraries.ts";
import { camundaDiscount, triage } from "./models.ts";

const loan = readFileSync("examples/loan/loan.dmn", "utf8");
const markdown =
  "# Fees\n\n## Inputs\n\n| Name | Type |\n| --- | --- |\n| Weight | number |\n\n## Fee\n\n```feel\nWeight * 2\n```\n";
const vdj = {
  ...{ vdj: "1.0", name: "Fees", input_data: [{ name: "Weight", variable: { name: "Weight", type_ref: "number" } }] },
  decisions: [{ name: "Fee", required_inputs: ["Weight"], logic: { kind: "literalExpression", text: "Weight * 2" } }],
};

const control = (page: Page, name: string) => page.locator(".stage").getByLabel(name, { exact: true });

async function enter(page: Page, name: string, text: string) {
  await control(page, name).fill(text);
  await control(page, name).press("Enter");
}

/** A part that was just added has its name selected. */
async function add(page: Page, button: string, name: string) {
  await press(page, button);
  await page.locator("input:focus").waitFor();
  await page.keyboard.type(`${name}\n`);
}

async function pick(page: Page, part: string, item: string) {
  await press(page, `More for ${part}`);
  await page.getByRole("menuitem", { name: item }).click();
}

inBrowser("the forms for a model's parts", () => {
  const service = sharedService("SQLite");
  const stored = (id: string) => service.get(`/v1/models/${id}/versions/2`);

  test.each([
    ["markdown", markdown, "dmn.md"],
    ["vdj", vdj, "dmn"],
  ])("a model in %s gains a structured input, a type and an import", async (id, source, format) => {
    await service.deploy(`${id}-rates`, libraryOf(id, 7));
    await service.deploy(id, source);
    const page = await open(service, `/models/${id}/types`);
    await add(page, "Add a type", "Tier");
    await enter(page, "Allowed values of Tier", "gold, silver");
    expect(await control(page, "Allowed values of Tier").inputValue()).toBe('"gold", "silver"');
    await enter(page, "Allowed values of Weight", "heavy");
    await textOf(page, "Inputs").toContain('"heavy"');
    await enter(page, "Allowed values of Weight", "1 to 1,000");
    await add(page, "Add an input", "Customer");
    await control(page, "Type of Customer").selectOption("Group of fields");
    await page.keyboard.type("tier\n");
    await control(page, "Type of Customer.tier").selectOption("Tier");
    await press(page, "Add an import");
    await page.getByRole("dialog").getByLabel("Model").selectOption(`${id}-rates`);
    await page.getByRole("dialog").getByLabel("Name").fill("rates");
    await press(page, "Import");
    await textOf(page, "Imports").toContain("Pinned when you save");
    await expectAccessible(page);

    await openPart(page, "Fee");
    await control(page, "Fee").fill('if Customer.tier = "gold" then rates.Rate else Weight');
    await field(page, "Weight").fill("5");
    await field(page, "tier").selectOption({ label: "gold" });
    await textOf(page, "Answer").toContain("7");
    await save(page, 2);
    expect(await stored(id)).toMatchObject({ format, errors: 0, imports: [{ model: `${id}-rates` }] });
    const fee = async (Weight: number, tier: string) =>
      (await service.evaluate(id, { Weight, Customer: { tier } }, { version: 2 })).outputs.Fee;
    expect([await fee(5, "gold"), await fee(1000, "silver"), await fee(1001, "silver"), await fee(5, "tin")]).toEqual([
      7,
      1000,
      null,
      null,
    ]);
  });

  test("names follow into the rules and the form, and a part in use is not removed unasked", async () => {
    await service.deploy("loan", loan);
    const page = await open(service, "/models/loan/types");
    await field(page, "credit score").fill("777");
    await enter(page, "Name of Applicant.credit score", "score");
    await enter(page, "Name of Applicant", "Loan");
    await textOf(page, "Inputs").toMatch(/already/);
    await enter(page, "Name of Applicant", "Borrower");
    expect(await field(page, "score").inputValue()).toBe("777");
    await pick(page, "Borrower.born", "Remove");
    await eventually(() => page.getByRole("dialog").innerText()).toContain("Age");
    await press(page, "Keep it");

    // The focus goes into a dialog that a menu opened, and then back to the menu's button.
    await openPart(page, "Risk");
    await pick(page, "Risk", "Description and type");
    await page.getByRole("menu").waitFor({ state: "detached" });
    await page.locator("[role=dialog] textarea:focus").waitFor();
    await page.keyboard.press("Escape");
    await page.locator("[aria-label='More for Risk']:focus").waitFor();

    await openPart(page, "annuity");
    await enter(page, "Name of months", "term");
    await openPart(page, "Offer");
    await enter(page, "Name of rate", "yearly rate");
    await add(page, "Add an entry", "band");
    await control(page, "band").fill("Risk");
    await control(page, "band").press("Enter");
    await pick(page, "band", "A table of rules");
    await page.getByRole("gridcell", { name: "Risk" }).waitFor();
    await pick(page, "band", "Move up");
    await textOf(page, "Answer").toMatch(/yearly rate\s+0.049\s+band\s+low\s+instalment/);
    await expectAccessible(page);
    await save(page, 2);
    const { errors, source } = await stored("loan");
    expect(errors).toBe(0);
    expect(source).toContain("Borrower.score");
  });

  test("the inputs that only a table names are listed once, and it still answers", async () => {
    await service.deploy("camunda", camundaDiscount);
    const page = await open(service, "/models/camunda/types");
    await press(page, "List them here");
    await enter(page, "Name of orderSize", "order size");
    expect(await page.getByText("Only the rules name").count()).toBe(0);
    await save(page, 2);
    const { outputs } = await service.evaluate("camunda", { customer: "business", "order size": 25 }, { version: 2 });
    expect(outputs).toEqual({ Discount: 0.2 });
  });

  test("an agent's answers and policy are set, and its prompt follows a renamed value", async () => {
    await service.deploy("triage", triage);
    const page = await open(service, "/models/triage/logic/mood");
    await enter(page, "Name of text", "message");
    await enter(page, "Allowed values of the answer", 'calm, angry, "sad, or tired"');
    await enter(page, "Seconds to wait", "soon");
    await page.getByText("Write a number of seconds above 0").waitFor();
    await enter(page, "Seconds to wait", "90");
    await enter(page, "Retries", "2");
    await control(page, "If it fails").selectOption("The answer is empty");
    await expectAccessible(page);
    await save(page, 2);
    expect(readModel((await stored("triage")).source).decisions[0].logic).toMatchObject({
      promptTemplate: "How does the writer feel? {{.message}}",
      outputType: { enumeration: ["calm", "angry", "sad, or tired"] },
      policy: { maxLatency: "PT90S", maxRetries: 2, onFailure: "null" },
    });
  });
});
