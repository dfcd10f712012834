// Uses each feature of the workbench as a person would, and notes how long its result takes to show.
import { loadModel } from "../../dist/index.js";
import { time } from "./stopwatch.js";

const KEYSTROKES = 12;

export const quantile = (values, share, of = (value) => value) =>
  values.toSorted((a, b) => of(a) - of(b))[Math.floor(share * (values.length - 1))];

const median = (times) => quantile(times, 0.5, ({ total }) => total);
const exactly = (value) => `^${String(value).replace(/\W/g, "\\$&")}$`;
const button = (page, name) => page.getByRole("button", { name, exact: true });
const checked = (page) => page.locator(".checks[aria-busy=false]").waitFor();

/** Types in a field that holds 1, and waits each time for the answer that the library gives. */
export async function typeNumbers(page, field, answerTo, count = KEYSTROKES) {
  await field.fill("1");
  await checked(page);
  const times = [];
  for (let text = "1"; times.length < count; ) {
    const key = times.length % 6 < 3 ? String((times.length * 7 + 3) % 10) : "Backspace";
    text = key === "Backspace" ? text.slice(0, -1) : text + key;
    const shown = `.trial:has(input:focus[value="${text}"]) .answer :is(.value, .soft)`;
    times.push(await time(page, () => page.keyboard.press(key), shown, exactly(answerTo(Number(text)))));
    await page.waitForTimeout(100);
  }
  return times;
}

/** Types digits where the cursor is. */
async function typeDigits(page, shown) {
  const times = [];
  for (let text = ""; text.length < 5; ) {
    text += "7";
    times.push(await time(page, () => page.keyboard.press("7"), ...shown(text)));
    await page.waitForTimeout(100);
  }
  return median(times);
}

const cellAt = (rule, column) => `[aria-rowindex="${rule + 1}"] > [data-column="${column - 1}"]`;
const inEditor = (text) => [`.cell-editor[data-text="${text} "]`];

/** Types a number over each of some results in turn, at a typist's pace. Gives the time of every key, Enter too. */
export async function typeCells(page, cells) {
  const first = page.locator("[role=gridcell].then").first();
  const column = Number(await first.getAttribute("data-column")) + 1;
  await page.getByRole("grid").press("ControlOrMeta+Home");
  await page.locator(cellAt(1, column)).click();
  const times = [];
  for (let rule = 1; rule <= cells; rule++) {
    const text = String(7000 + rule);
    for (const [at, key] of [...text, "Enter"].entries()) {
      const shown =
        key === "Enter" ? [`${cellAt(rule, column)}:not([data-active])`, text] : inEditor(text.slice(0, at + 1));
      times.push(await time(page, () => page.keyboard.press(key), ...shown));
      await page.waitForTimeout(100);
    }
  }
  return times;
}

/**
 * Changes a cell and pauses, so that the page compiles, checks and backs up the model. Gives the longest time in which
 * it could have taken no key, which is how late a timer ran.
 */
export async function timePause(page, text) {
  await page.keyboard.type(text);
  await page.evaluate(() => sessionStorage.clear());
  await time(page, () => page.keyboard.press("Enter"), ".checks[aria-busy=true]");
  return page.evaluate(async () => {
    const TICK = 4;
    const isDone = () =>
      !document.querySelector("[aria-busy=true]") && Object.keys(sessionStorage).some((key) => key.includes("draft"));
    let longest = 0;
    while (!isDone()) {
      const start = performance.now();
      await new Promise((resolve) => setTimeout(resolve, TICK));
      longest = Math.max(longest, performance.now() - start - TICK);
    }
    return longest;
  });
}

async function fillForm(page, inputs) {
  const form = page.locator(".trial");
  await form.getByText("JSON", { exact: true }).click();
  await form.getByLabel("Inputs as JSON").fill(JSON.stringify(inputs));
  await form.getByText("Form", { exact: true }).click();
  return (name) => form.locator(`.field:has(label:text-is("${name}")) input`);
}

/** Each is given a fresh page, and yields pairs of a feature and its time. */
export const tours = {
  async *lists(page, address, _, size) {
    yield ["list the models", await time(page, address("/models"), "tbody tr")];
    await page.getByLabel("Find a model").fill("model-");
    const last = `model-${size.models - 1}`;
    await page.getByLabel("Find a model").fill(last.slice(0, -1));
    yield ["find a model", await time(page, () => page.keyboard.press(last.at(-1)), "tbody tr:only-child", last)];
    yield ["list the versions", await time(page, address("/models/history/versions"), "tbody tr", "Version")];
    await page.goto(address("/models/history/logic/price"));
    await checked(page);
    const menu = () => button(page, `Version ${size.versions}`).click();
    yield ["open the menu of versions", await time(page, menu, "[role=menuitem]")];
  },

  async *table(page, address, { table, inputs }) {
    yield ["open a table", await time(page, address("/models/table/logic/price"), "[role=gridcell]")];
    const model = loadModel(table);
    const field = await fillForm(page, inputs[0]);
    const price = (amount) => model.evaluate({ ...inputs[0], amount }).outputs.price;
    yield ["type an input of the table", median(await typeNumbers(page, field("amount"), price))];

    const [wanted] = table.decisions[0].logic.rules[1].then;
    await page.getByLabel("Another answer").focus();
    yield ["ask why not", await time(page, () => page.keyboard.insertText(wanted), ".why-not[aria-busy=false] p")];
    await page.getByLabel("Another answer").clear();

    yield ["type in a cell", median(await typeCells(page, 2))];
    await checked(page);
    await page.evaluate(() => void window.watch(".checks[aria-busy=true]").then(() => (document.body.id = "edited")));
    yield [
      "check after an edit",
      await time(page, () => page.keyboard.press("Delete"), "#edited .checks[aria-busy=false]"),
    ];
    yield ["save", await time(page, () => button(page, "Save draft").click(), ".toast", "Saved")];
  },

  async *text(page, address) {
    yield ["open the text", await time(page, address("/models/table/text"), ".cm-line", "definitions")];
    await checked(page);
    await page.getByLabel("The model as text").press("ControlOrMeta+Home");
    await page.keyboard.press("End");
    await page.keyboard.insertText("<!--  -->");
    for (const _ of " -->") await page.keyboard.press("ArrowLeft");
    yield ["type in the text", await typeDigits(page, (text) => [".cm-line", `<!-- ${text} -->`])];
  },

  async *graph(page, address, { graph }) {
    yield ["open the graph", await time(page, address("/models/graph"), ".graph-value")];
    const inputs = Object.fromEntries(graph.input_data.map(({ name }) => [name, 50]));
    const model = loadModel(graph);
    const field = await fillForm(page, inputs);
    const total = (value) => model.evaluate({ ...inputs, "input 0": value }).outputs.total;
    yield ["type an input of the graph", median(await typeNumbers(page, field("input 0"), total))];
    await page.locator(".djs-shape", { hasText: "step 2" }).first().dispatchEvent("click", { button: 0 });
    const nudge = () => page.locator(".djs-container > svg").press("ArrowRight");
    yield ["move a box", await time(page, nudge, ".model-head .tag", "Unsaved")];
    const open = () => page.locator(".outline a[title='step 1']").click();
    yield ["open a decision of the graph", await time(page, open, "[role=gridcell]")];
    yield ["type in a cell of that decision", median(await typeCells(page, 2))];
  },

  async *review(page, address) {
    const diff = "[aria-label='What changes in meaning'] tbody tr";
    yield ["review the diff", await time(page, address("/models/table/review/2"), diff)];
    yield ["review the backtest, with its sankey", await time(page, () => {}, "[aria-label=Backtest] img")];
  },

  async *log(page, address, { inputs, table }) {
    yield ["list the log", await time(page, address("/log"), "tbody tr")];
    const model = loadModel(table);
    const outcome = inputs.map((each) => model.evaluate(each).outputs.price).find((price) => price && price < 1000);
    await page.getByLabel("Where to look").selectOption("outcome");
    await page.getByLabel("Search", { exact: true }).focus();
    const found = ["tbody", `^(?:.*? ${String(outcome).replace(".", "\\.")}){2}`];
    yield ["search the log", await time(page, () => page.keyboard.insertText(String(outcome)), ...found)];
    yield ["explain an evaluation", await time(page, () => page.locator("tbody a").first().click(), ".steps li")];
    yield ["chart the log", await time(page, address("/models/table/log"), ".pairs:has(img):not(:has(.loading))")];
  },

  async *pages(page, address, _, size) {
    await page.goto(address("/router"));
    await page.getByLabel("Request").fill("Sketch a red barn");
    yield ["route a request", await time(page, () => page.keyboard.press("Enter"), "pre", "image")];
    await page.goto(address("/charts"));
    const rows = Array.from({ length: size.rows }, (_, at) => `${at},${(at * 7919) % 1000}`);
    await page.getByLabel("Table").focus();
    await page.evaluate((text) => navigator.clipboard.writeText(text), `Size,Cost\n${rows.join("\n")}`);
    yield ["chart a pasted table", await time(page, () => page.keyboard.press("ControlOrMeta+v"), ".chart img")];
  },
};
