// The form keeps what was typed, marks what is wrong, and never shows an answer that is not its own.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sharedService } from "../service/harness.ts";
import { eventually, expectAccessible, field, inBrowser, open, openPart, press, textOf } from "./browser.ts";
import { tableOf, triage } from "./models.ts";

const loan = readFileSync("examples/loan/loan.dmn", "utf8");
const customer = JSON.parse(readFileSync("examples/loan/applicant.json", "utf8"));

inBrowser("the form", () => {
  const moods: (() => Promise<{ value: string }>)[] = [];
  const service = sharedService("SQLite", { agent: () => moods.shift()!() });

  test("a number that can be read in two ways, or that is not allowed, has no answer anywhere", async () => {
    await service.deploy("marked", loan);
    const page = await open(service, "/models/marked/logic/risk");
    const values = () =>
      eventually(async () => [...new Set(await page.locator(".outline-value, output.result").allInnerTexts())]);
    await page.locator("[data-fired]").waitFor();
    await field(page, "monthly income").clear();
    await field(page, "monthly income").pressSequentially("4,200");
    await textOf(page, "Try it").toContain("Write 4200 or 4.2.");
    await values().toEqual(["–"]);
    expect(await page.locator("[data-fired], [data-failed]").count()).toBe(0);
    await field(page, "monthly income").fill("$4,200.50");
    await textOf(page, "Try it").toMatch(/Read as 4200\.5.*outcome/s);

    await field(page, "credit score").fill("900");
    await textOf(page, "Try it").toContain("This is 900, which is outside its allowed values: [300..850].");
    expect(await field(page, "credit score").getAttribute("aria-invalid")).toBe("true");
    expect(await page.getByLabel("Try it").innerText()).not.toContain("Age");
    await values().toEqual(["–"]);
    await expectAccessible(page);
  });

  test("the inputs follow a rename as JSON, and its undo in the grid of a large table", async () => {
    const rules = Array.from({ length: 4000 }, (_, at) => ({ when: [`${at}`], then: [`${at + 5000}`] }));
    await service.deploy("undone", tableOf("Fee", rules));
    const page = await open(service, "/models/undone/types");
    await field(page, "Amount").fill("7");
    await page.getByLabel("Try it").getByText("JSON").click();
    const json = () => eventually(async () => JSON.parse(await page.getByLabel("Inputs as JSON").inputValue()));
    await page.getByLabel("Name of Amount").fill("Sum");
    await page.keyboard.press("Enter");
    await json().toEqual({ Sum: 7 });
    await openPart(page, "Fee");
    await page.getByRole("grid").press("ControlOrMeta+z");
    await json().toEqual({ Amount: 7 });
    await textOf(page, "Answer").toContain("5007");
  });

  test("what was typed outlasts an example and a reload, and a customer's data comes only when asked for", async () => {
    await service.deploy("kept", loan.replace("[640..740)", "[660..740)"));
    await service.evaluate("kept", customer);
    const page = await open(service, "/models/kept/logic/risk");
    const typed = () =>
      eventually(() =>
        Promise.all(["credit score", "monthly income", "amount"].map((name) => field(page, name).inputValue())),
      );
    expect(await field(page, "born").inputValue()).not.toBe(customer.Applicant.born);
    await field(page, "monthly income").fill("3333");
    await field(page, "amount").fill("7777");
    await press(page, "Try the example");
    await typed().toEqual(["640", "3333", "7777"]);
    await page.reload();
    await typed().toEqual(["640", "3333", "7777"]);
    await press(page, "Load a recent call");
    await typed().toEqual(["690", "4200", "18000"]);
    await page.reload();
    await textOf(page, "Try it").toContain("came from a real call in the log");
  });

  test("an agent that hangs is cancelled, and one that fails is asked again", async () => {
    await service.deploy("agent", triage);
    let release = () => {};
    moods.push(
      () =>
        new Promise((resolve) => {
          release = () => resolve({ value: "calm" });
        }),
      () => Promise.reject(new Error("it is down")),
      async () => ({ value: "angry" }),
    );
    const page = await open(service, "/models/agent/types");
    await textOf(page, "Parts of the model").toMatch(/Queue\s+waits for the agent/);
    expect(await page.getByRole("alert").count()).toBe(0);
    await press(page, "Ask the agent");
    await eventually(async () => moods.length).toBe(2);
    await press(page, "Cancel");
    release();
    await field(page, "Message").fill("Hurry up");
    await press(page, "Ask the agent");
    await press(page, "Ask again");
    await textOf(page, "Answer").toContain("urgent");
  });

  test("a key that may only evaluate gets a form that the service answers", async () => {
    await service.deploy("served", loan);
    const page = await open(await service.as(["evaluate"]), "/models/served", { width: 390 });
    await page.getByLabel("credit score").fill("900");
    await page.keyboard.press("Enter");
    await textOf(page, "Inputs").toContain("outside its allowed values");
    await page.getByLabel("credit score").fill("500");
    await press(page, "Get the answer");
    await textOf(page, "Answer").toMatch(/rate\s+0\.129/);
    await expectAccessible(page);
    await page.getByLabel("credit score").fill("800");
    expect(await page.getByLabel("Answer", { exact: true }).count()).toBe(0);
    expect((await service.get("/v1/evaluations?model=served")).evaluations).toHaveLength(2);
  });
});
