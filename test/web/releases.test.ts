// Tests, properties, shadows, schedules, importers and retirement, from the page.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { onEachDatabase, sharedService } from "../service/harness.ts";
import {
  eventually,
  expectAccessible,
  field,
  inBrowser,
  open,
  openPart,
  press,
  save,
  textOf,
  typeInCell,
} from "./browser.ts";
import { importerOf, libraryOf } from "./libraries.ts";
import { tableOf } from "./models.ts";

const fee = (small: string, large: string) =>
  tableOf("Fee", [
    { when: ["< 100"], then: [small] },
    { when: [">= 100"], then: [large] },
  ]);

onEachDatabase((kind) =>
  inBrowser("releases", () => {
    const service = sharedService(kind);

    test("a saved test and a property hold a version back until they pass", async () => {
      await service.deploy("tested", fee("5", "8"));
      const page = await open(service, "/models/tested/tests", { refusals: [400] });
      await field(page, "Amount").fill("150");
      await textOf(page, "Answer").toContain("8");
      await press(page, "Save as a test");
      await page.getByRole("dialog").getByLabel("Name").fill("A large order");
      await expectAccessible(page);
      await press(page, "Save the test");
      await textOf(page, "Cases").toMatch(/Passes\s+A large order/);
      await press(page, "Add a property");
      await page.getByLabel("Condition").fill("Feee > 0");
      await press(page, "Add the property");
      await page.getByText('Did you mean "Fee"?').waitFor();
      await page.getByLabel("For all allowed inputs").selectOption("rises with");
      await press(page, "Add the property");
      await textOf(page, "Properties").toMatch(/Proved\s+rises with\(Fee, Amount\)/);

      await openPart(page, "Fee");
      await typeInCell(page, 2, 2, "4");
      await openPart(page, "Tests");
      await textOf(page, "Cases").toContain("Fee should be 8, and is 4.");
      await textOf(page, "Properties").toContain("Refuted");
      await expectAccessible(page);
      await save(page, 2);
      await press(page, "Review and activate");
      await textOf(page, "Tests and properties").toMatch(/Fails.*Refuted/s);
      await textOf(page, "What was edited").toMatch(/rule 2 · result\s+8\s+4/);
      expect(await page.getByRole("button", { name: "Activate version 2" }).isDisabled()).toBe(true);
      await expectAccessible(page);

      await press(page, "Open the tests");
      for (const [name, item, verb] of [
        ["A large order", "Expect the new answer", "Change the test"],
        ["rises with(Fee, Amount)", "Remove", "Remove"],
      ]) {
        await press(page, `More for ${name}`);
        await page.getByRole("menuitem", { name: item }).click();
        await press(page, verb);
        await page.getByRole("dialog").waitFor({ state: "detached" });
      }
      await page.getByText("All pass").waitFor();
      expect(await service.get("/v1/models/tested/tests")).toMatchObject({
        cases: [{ expect: { Fee: 4 } }],
        properties: [],
      });
    });

    test("the cases of a test file are listed, and can be tried", async () => {
      const [source, file] = ["loan.dmn", "loan.test.yaml"].map((name) =>
        readFileSync(`examples/loan/${name}`, "utf8"),
      );
      await service.deploy("filed", { source, tests: { files: { "loan.test.yaml": file } } });
      const page = await open(service, "/models/filed/tests");
      await field(page, "credit score").fill("301");
      await page.getByLabel("Cases").getByRole("button", { name: /^Try/ }).first().click();
      await eventually(() => field(page, "credit score").inputValue()).toBe(/credit score: (\d+)/.exec(file)![1]);
      await textOf(page, "Answer").toContain("outcome");
    });

    test("renames follow into the tests, also after a reload, and back when they are undone", async () => {
      const [source, file] = ["loan.dmn", "loan.test.yaml"].map((name) =>
        readFileSync(`examples/loan/${name}`, "utf8"),
      );
      const inputs = JSON.parse(readFileSync("examples/loan/applicant.json", "utf8"));
      const cases = [{ name: "Own", inputs, expect: { Risk: "medium" } }];
      await service.deploy("renamed", { source, tests: { cases, files: { "loan.test.yaml": file } } });
      const page = await open(service, "/models/renamed/types");
      page.on("dialog", (dialog) => dialog.accept());
      async function rename(label: string, to: string) {
        await page.locator(".stage").getByLabel(label, { exact: true }).fill(to);
        await page.keyboard.press("Enter");
      }
      await rename("Name of Applicant.credit score", "score");
      await eventually(() => page.evaluate("Object.keys(sessionStorage).join()")).toContain("draft");
      await page.reload();
      await openPart(page, "Risk");
      await rename("Name", "Grade");
      await openPart(page, "Tests");
      await page.getByText("All pass").waitFor();
      expect((await service.get("/v1/models/renamed/tests")).cases).toEqual(cases);
      await save(page, 2);
      expect((await service.get("/v1/models/renamed/versions/2/tests")).failures).toEqual([]);
      expect((await service.get("/v1/models/renamed/tests")).cases[0].expect).toEqual({ Grade: "medium" });

      await press(page, "Undo");
      await save(page, 3);
      expect((await service.get("/v1/models/renamed/versions/3/tests")).failures).toEqual([]);
      expect((await service.get("/v1/models/renamed/tests")).cases[0].expect).toEqual({ Risk: "medium" });
    });

    test("a shadow's differences are shown, and an activation on a date is seen and cancelled", async () => {
      for (const large of ["8", "9"]) await service.deploy("dated", fee("5", large));
      const page = await open(service, "/models/dated/review/2");
      await press(page, "Run as a shadow");
      await textOf(page, "Shadow").toContain("No call has been compared yet.");
      for (const Amount of [1, 2, 500]) await service.evaluate("dated", { Amount });
      await textOf(page, "Shadow").toMatch(/1 of 3 calls is answered differently.*8\s+9/s);
      await press(page, "Stop the shadow");
      await textOf(page, "Shadow").toContain("and stopped");

      await press(page, "Activate version 2");
      await page.getByText("On a date").click();
      await page.getByLabel("Time zone").selectOption("Europe/Berlin");
      for (const [local, words] of [
        ["2020-01-01T09:00", "This time has passed."],
        ["2090-03-26T02:30", "The clocks skip this time"],
        ["2090-10-29T02:30", "this time twice"],
        ["2090-07-01T00:30", "1 Jul 2090, 00:30 Europe/Berlin time (Fri, 30 Jun 2090, 22:30 UTC)"],
      ]) {
        await page.getByLabel("Date and time").fill(local);
        await page.getByRole("dialog").getByText(words).waitFor();
      }
      await expectAccessible(page);
      await press(page, "Schedule");
      await page.waitForURL(/versions$/);
      await textOf(page, "Scheduled").toContain("Version 2");
      const waiting = async () => (await service.get("/v1/models/dated/schedule")).scheduled;
      expect(await waiting()).toMatchObject([{ number: 2, at: "2090-06-30T22:30:00.000Z" }]);
      await press(page, "Cancel the activation of version 2");
      await press(page, "Cancel it");
      await eventually(waiting).toEqual([]);
    });

    test("another version's shadow is not shown as this one's", async () => {
      for (const large of ["8", "9", "10"]) await service.deploy("shadowed", fee("5", large));
      const page = await open(service, "/models/shadowed/review/2");
      await press(page, "Run as a shadow");
      await textOf(page, "Shadow").toContain("No call has been compared yet.");
      await service.post("/v1/models/shadowed/shadow", { version: 3 });
      await service.evaluate("shadowed", { Amount: 1 });
      await textOf(page, "Shadow").toMatch(/Run as a shadow\s+Version 3 is the shadow now/);
    });

    test("revoking a key tells which activations that cancels", async () => {
      for (const large of ["8", "9"]) await service.deploy("planned", fee("5", large));
      const planner = await service.as(["activate"]);
      await planner.post("/v1/models/planned/activate", { version: 2, at: "2090-01-01T12:00:00Z" });
      const page = await open(service, "/keys");
      await page.getByRole("row", { name: planner.id }).getByRole("button").click();
      await page.getByRole("dialog").getByText("activations that it has scheduled are cancelled").waitFor();
      await press(page, "Revoke");
      await page.getByText(/will not go live: version 2 of planned, on .* Jan 2090/).waitFor();
    });

    test("an importer's old version is shown from both sides, and saving renews it", async () => {
      await service.deploy("rates", libraryOf("pins", 1));
      await service.deploy("sums", importerOf("pins"));
      await service.deploy("rates", libraryOf("pins", 2));
      await service.post("/v1/models/rates/activate", { version: 2 });
      const page = await open(service, "/models");
      await page.getByText("Out of date: rates").waitFor();
      await page.goto(`${service.url}/models/rates/versions`);
      await textOf(page, "Imported by").toMatch(/sums\s+Version 1\s+Out of date/);
      await press(page, "sums");
      await textOf(page, "Imports").toContain("Version 2 is active");
      await press(page, "Save draft");
      await textOf(page, "Answer").toContain("20");
    });

    test("a model is retired, restored and deleted", async () => {
      await service.deploy("old", fee("1", "2"));
      const page = await open(service, "/models/old/versions");
      async function confirm(button: string, verb = button) {
        await press(page, button);
        await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
        await page.getByRole("dialog").waitFor({ state: "detached" });
      }
      await confirm("Retire");
      await page.getByText("This model was retired").waitFor();
      expect((await service.send("POST", "/v1/models/old/evaluate", { inputs: {} })).status).toBe(410);
      await expectAccessible(page);
      await confirm("Restore");
      await textOf(page, "History").toMatch(/restored the model.*retired the model/s);
      await confirm("Retire");
      await press(page, "Models");
      await page.getByText("Retired", { exact: true }).click();
      await page.getByRole("row", { name: "old" }).getByRole("link").click();
      await confirm("Delete for good", "Delete");
      await page.getByText("Deleted old.").waitFor();
      expect((await service.send("GET", "/v1/models/old")).status).toBe(404);
    });

    test("long lists come in pages, and what lies beyond the first is found", async () => {
      for (let at = 1; at <= 52; at++) {
        await service.deploy("long", fee("0", String(at)));
        await service.deploy(`many-${at}`, libraryOf(`many ${at}`, at));
      }
      const page = await open(service, "/models");
      await eventually(() => page.locator("tbody tr").count()).toBe(50);
      await page.getByLabel("Find a model").fill("many-9");
      await page.getByRole("link", { name: "Rates of many 9" }).waitFor();
      await page.goto(`${service.url}/models/long/versions`);
      await press(page, "Show older");
      await eventually(() => page.getByLabel("Versions").locator("tbody tr").count()).toBe(30);
      await page.goto(`${service.url}/models/long/review/2`);
      await page.getByText("Version 2, against the active version 1").waitFor();
    });
  }),
);
