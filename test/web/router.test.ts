// The router's page.
import { expect, test } from "vitest";
import { sharedService } from "../service/harness.ts";
import { expectAccessible, inBrowser, open, press, textOf } from "./browser.ts";

inBrowser("the router's page", () => {
  let agentCalls = 0;
  const agent = async () => {
    agentCalls++;
    return { value: { route: "dialogue", risk: "low" } };
  };
  const service = sharedService("SQLite", { agent });

  test("nothing is sent, and so no agent is paid, until the user asks", async () => {
    const page = await open(service, "/router");
    const sent: string[] = [];
    page.on("request", (request) => void (request.url().endsWith("/route") && sent.push(request.postData()!)));
    await page.clock.install();
    for (const word of ["Ouvre ", "le ", "navigateur ", "et ", "les ", "fichiers"]) {
      await page.getByLabel("Request").pressSequentially(word);
      await page.clock.runFor(2000);
    }
    expect([sent, agentCalls]).toEqual([[], 0]);
    await page.keyboard.press("Enter");
    await textOf(page, "The reply").toContain("agent_decision");
    await page.getByLabel("Request").pressSequentially(" encore");
    await page.clock.runFor(2000);
    expect([sent.length, agentCalls]).toEqual([1, 1]);
    expect(await page.locator(".figure").count()).toBe(0);
  });

  test("a correction is made, trained in and taken back, at 390 pixels", async () => {
    const page = await open(service, "/router", { width: 390 });
    await page.getByLabel("Request").fill("tell me about the zorblat forecast");
    await press(page, "Route");
    await textOf(page, "The reply").toContain('"route": "dialogue"');
    await page.getByLabel("The right route").selectOption("video");
    await press(page, "Correct and train");
    await page.getByText("trained with the correction").waitFor();
    await textOf(page, "Examples").toContain("zorblat");
    await expectAccessible(page);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(390);
    await press(page, "Route");
    await textOf(page, "The reply").toContain('"route": "video"');

    await press(page, /^Remove/);
    await press(page, "Train");
    await page.getByLabel("Examples", { exact: true }).waitFor({ state: "detached" });
    await press(page, "Route");
    await textOf(page, "The reply").toContain('"route": "dialogue"');
  });

  test("a team's own router is tried, and a key that may only evaluate cannot correct it", async () => {
    const examples = [
      { text: "where is my parcel", route: "parcel" },
      { text: "refund my order", route: "refund" },
    ];
    await service.post("/v1/routers/shop/examples", { examples });
    await service.post("/v1/routers/shop/train");
    const page = await open(await service.as(["evaluate"]), "/router");
    await page.getByRole("combobox", { name: "Router" }).selectOption("shop");
    await page.getByLabel("Request").fill("where is my parcel");
    await press(page, "Route");
    await textOf(page, "The reply").toContain('"route": "parcel"');
    await page.getByLabel("The right route").selectOption("refund");
    expect(await page.getByRole("button", { name: "Add the correction" }).getAttribute("aria-disabled")).toBe("true");
  });
});
