// Lets the Rust tests drive Chromium. Each line on stdin is one call on a Playwright page, and
// each line on stdout its result.

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { contrasts } from "./contrast.mjs";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--in-process-gpu"],
  // Chromium's sandbox refuses to run as root.
  chromiumSandbox: process.getuid() !== 0,
});
const context = await browser.newContext(JSON.parse(process.argv[3]));
context.setDefaultTimeout(60_000);
// With only a loopback interface DSH's page would never connect.
await context.addInitScript(() => Object.defineProperty(navigator, "onLine", { value: true }));
const pages = [];
const thrown = [];
const sessions = new Map();

const extras = {
  async open() {
    const page = await context.newPage();
    page.on("pageerror", (error) => thrown.push(error.stack));
    page.on("websocket", (socket) => {
      const { pathname, searchParams } = new URL(socket.url());
      if (pathname === "/api/dshlens/socket") sessions.set(page, searchParams.get("session"));
    });
    // DSH greets each new home with a notice.
    const welcome = page.getByRole("dialog").getByRole("button", { name: /^(Continue|继续)$/ });
    await page.addLocatorHandler(welcome, () => welcome.click());
    return pages.push(page) - 1;
  },
  async download(page, selector) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    return readFile(await download.path(), "utf8");
  },
  box: (page, selector) => page.locator(selector).boundingBox(),
  contrasts: (page) => page.evaluate(contrasts),
  count: (page, selector) => page.locator(selector).count(),
  outline: (page) => page.locator("body").ariaSnapshot(),
  session: (page) => sessions.get(page),
  thrown: () => thrown,
};

async function call({ page, method, args }) {
  if (method in extras) return extras[method](pages[page], ...args);
  const [first, second] = method.split(".");
  const result = await (second ? pages[page][first][second](...args) : pages[page][first](...args));
  const isHandle = ["goto", "reload", "screenshot", "waitForSelector"].includes(method);
  return isHandle ? null : result;
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await call(JSON.parse(line)).then(
    (result) => ({ result }),
    (error) => ({ error: error.message }),
  );
  console.log(JSON.stringify(answer));
}
await browser.close();
