// Nothing is lost unasked, and no key is left behind.
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { ADMIN, sharedService } from "../service/harness.ts";
import {
  cellAt,
  eventually,
  expectAccessible,
  inBrowser,
  open,
  openPart,
  press,
  save,
  textOf,
  typeInCell,
} from "./browser.ts";
import { camundaDiscount, tableOf } from "./models.ts";

const fee = (result: string) => tableOf("Fee", [{ when: ["-"], then: [result] }]);

const setResult = (page: Page, text: string) => typeInCell(page, 1, 2, text);

inBrowser("keeping", () => {
  const service = sharedService("SQLite");
  const sourceOf = async (id: string, version: number) =>
    (await service.get(`/v1/models/${id}/versions/${version}`)).source;

  test.each([
    ["unknown", { ...fee("1"), owner: "Finance" }, "owner"],
    ["malformed", { ...fee("1"), item_definitions: [{ name: "Grade", components: 7 }] }, "components"],
  ])("an edit asks before it leaves out a part that is %s", async (id, model, word) => {
    await service.deploy(id, model);
    const page = await open(service, `/models/${id}/logic/table`);
    await setResult(page, "2");
    await eventually(() => page.getByRole("dialog").innerText()).toContain(word);
    await expectAccessible(page);
    await page.keyboard.press("ControlOrMeta+s");
    await press(page, "Undo my edit");
    expect(await cellAt(page, 1, 2).innerText()).toBe("1");
    await setResult(page, "3");
    await press(page, "Leave it out");
    await save(page, 2);
    expect(JSON.parse(await sourceOf(id, 2)).decisions[0].logic.rules[0].then).toEqual(["3"]);
  });

  test("unsaved work comes back with its tab, unless it was discarded", async () => {
    await service.deploy("restored", fee("1"));
    const page = await open(service, "/models/restored/logic/table");
    const backups = () => page.evaluate("Object.keys(sessionStorage).filter((key) => key.includes('draft')).length");
    page.on("dialog", (dialog) => dialog.accept());
    await setResult(page, "42");
    await eventually(backups).toBe(1);
    await page.reload();
    await save(page, 2);
    expect(JSON.parse(await sourceOf("restored", 2)).decisions[0].logic.rules[0].then).toEqual(["42"]);
    await setResult(page, "43");
    await eventually(backups).toBe(1);
    await press(page, "Versions");
    await press(page, "Discard changes");
    await eventually(backups).toBe(0);
  });

  test("unsaved work comes back after a colleague has saved, and is not saved over theirs unasked", async () => {
    await service.deploy("overtaken", fee("1"));
    const page = await open(service, "/models/overtaken/logic/table", { refusals: [409] });
    page.on("dialog", (dialog) => dialog.accept());
    await setResult(page, "42");
    await eventually(() => page.evaluate("Object.keys(sessionStorage).join()")).toContain("draft");
    await (await service.as(["deploy"])).deploy("overtaken", fee("7"));
    await page.reload();
    expect(await cellAt(page, 1, 2).innerText()).toBe("42");
    await press(page, "Save draft");
    await textOf(page, "What they changed").toMatch(/1\s+7/);
    await press(page, "Save mine anyway");
    await page.getByText("Saved version 3.").waitFor();
    expect(await sourceOf("overtaken", 3)).toContain("42");
  });

  test("a copy of a spreadsheet becomes a version under the name that callers read", async () => {
    const table = (price: number) => Buffer.from(`F,Weight,Fee (output),Days (output)\n1,-,${price},2\n`);
    const page = await open(service, "/models");
    for (const [name, price, button] of [
      ["fees.csv", 5, "Add model"],
      ["fees (1).csv", 6, "Add version"],
    ] as const) {
      await page.goto(`${service.url}/models`);
      await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer: table(price) });
      await page.getByRole("dialog").getByLabel("Id").fill("fees");
      await press(page, button);
      await page.waitForURL(/version=/);
    }
    expect((await service.evaluate("fees", { Weight: 1 }, { version: 2 })).outputs).toEqual({
      fees: { Fee: 6, Days: 2 },
    });
    await page.goto(`${service.url}/log`);
    await page.getByText("Trial", { exact: true }).waitFor();
  });

  test("work outlasts a failed save, a revoked key and a key that may not see it", async () => {
    await service.deploy("lesser", fee("1"));
    const [owner, caller] = [await service.as(["deploy"]), await service.as(["evaluate"])];
    const page = await open(owner, "/models/lesser/logic/table", { refusals: [401, 403, 502] });
    await setResult(page, "42");
    await page.route("**/v1/models/lesser?*", (route) => route.fulfill({ status: 502, body: "Bad gateway" }), {
      times: 1,
    });
    await press(page, "Save draft");
    await page.getByText("answered with status 502").waitFor();

    await service.send("DELETE", `/v1/keys/${owner.id}`);
    await press(page, "Save draft");
    await press(page, "Close");
    await press(page, "Download");
    await Promise.all([page.waitForEvent("download"), page.getByRole("menuitem", { name: "VDJ" }).click()]);

    await press(page, "Save draft");
    await page.getByLabel("Key", { exact: true }).fill(`${service.url}/#key=${caller.key}`);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "evaluate" }).waitFor();
    await page.evaluate(`location.hash = "key=${ADMIN}"`);
    await save(page, 2);
    expect(await sourceOf("lesser", 2)).toContain("42");
  });

  test("a key that came in the address never returns to it, nor stays on the device after the next", async () => {
    await service.deploy("address", fee("1"));
    const first = await service.as(["deploy"]);
    const page = await open({ ...service, key: "" }, "/models/address/logic/table");
    await page.getByLabel("Key", { exact: true }).fill(first.key);
    await page.getByLabel("Stay signed in").check();
    await press(page, "Sign in");
    await page.evaluate(
      `history.replaceState(null, "", "/keys"), history.pushState(null, "", "/models/address/logic/table")`,
    );
    await page.evaluate(`location.hash = "key=${ADMIN}"`);
    await setResult(page, "2");
    await page.evaluate("history.go(-2)");
    await page.getByText("Leave without saving?").waitFor();
    expect(page.url()).toBe(`${service.url}/models/address/logic/table`);
    expect(await page.evaluate("JSON.stringify(localStorage)")).not.toContain(first.key);
  });

  test("the address says which version is open, also for a model that is named like a view", async () => {
    for (const result of ["111", "222"]) await service.deploy("text", fee(result));
    const page = await open(service, "/models/text/logic/table");
    await press(page, "Version 2");
    await page.getByRole("menuitem", { name: "Version 1" }).click();
    await textOf(page, "Answer").toContain("111");
    await page.goBack();
    await textOf(page, "Answer").toContain("222");
    await setResult(page, "333");
    await openPart(page, "Graph");
    await page.locator(".graph-value", { hasText: "333" }).waitFor();
  });

  test("a long text keeps its Windows line ends, and its last keystroke", async () => {
    const text = `${camundaDiscount}<!-- ${"long ".repeat(30_000)}-->\n`.replaceAll("\n", "\r\n");
    await service.deploy("windows", text);
    const page = await open(service, "/models/windows/text");
    await page.getByLabel("The model as text").press("ControlOrMeta+End");
    await page.keyboard.insertText("<!-- mine -->");
    await page.keyboard.press("ControlOrMeta+s");
    await page.getByText("Saved version 2.").waitFor();
    expect(await sourceOf("windows", 2)).toBe(`${text}<!-- mine -->`);
    await page.getByRole("link", { name: "Review and activate" }).waitFor();
  });
});
