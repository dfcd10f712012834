// Times a page from inside: from the user's last key or click, or else the page's start, until a result is painted.

/** A result that takes longer than this will not come, and the run ends with an error. */
const PATIENCE_MILLISECONDS = 60_000;

/** Runs in the page, before its own scripts. */
function install(patience) {
  performance.setResourceTimingBufferSize(10_000);
  let acted = 0;
  for (const type of ["keydown", "click", "paste", "beforeinput"])
    addEventListener(type, ({ timeStamp }) => (acted = timeStamp), true);
  const afterPaint = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });

  /** The time in which at least one request to the service was open. */
  function waited(from) {
    let [sum, end] = [0, from];
    for (const { name, startTime, responseEnd } of performance.getEntriesByType("resource")) {
      if (!name.includes("/v1/") || responseEnd <= end) continue;
      sum += responseEnd - Math.max(startTime, end);
      end = responseEnd;
    }
    return sum;
  }

  window.watch = async (selector, pattern) => {
    const wanted = new RegExp(pattern);
    const isShown = () => [...document.querySelectorAll(selector)].some((each) => wanted.test(each.textContent));
    const deadline = performance.now() + patience;
    do {
      if (performance.now() > deadline) throw new Error(`${location.pathname} never showed ${selector} ${pattern}`);
      await new Promise(requestAnimationFrame);
    } while (!isShown());
    await afterPaint();
    return { total: performance.now() - acted, service: waited(acted) };
  };
}

export async function timedPage(browser) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-write", "clipboard-read"],
  });
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  await page.addInitScript(install, PATIENCE_MILLISECONDS);
  return page;
}

/** Milliseconds until an element with the selector has text that fits the pattern. It must not be there before `act`. */
export async function time(page, act, selector, pattern = "") {
  const watch = () =>
    page.evaluate(
      (what) => {
        window.watched = window.watch(...what);
      },
      [selector, pattern],
    );
  if (typeof act === "string") {
    await page.goto(act, { waitUntil: "commit" });
    await watch();
  } else {
    await watch();
    await act();
  }
  return page.evaluate(() => window.watched);
}
