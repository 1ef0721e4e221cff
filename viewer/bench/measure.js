// Times a page in Chromium, for bench/viewer.py, and prints the milliseconds as JSON.
// Usage: node measure.js PAGE
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../tests/browser.js";

const OPENINGS = 3;
const SELECTIONS = 12;

// Runs in the page, before its own script.
function addStopwatch() {
  // A timer set during a frame fires once that frame is painted.
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  window.timeClick = async (element) => {
    await painted();
    const start = performance.now();
    element.click();
    await painted();
    return performance.now() - start;
  };
  window.timeOpening = (async () => {
    while (!document.querySelector("main [role=row] + [role=rowgroup] [role=row]")) await painted();
    await painted();
    return performance.now();
  })();
}

const timeClick = (locator) => locator.evaluate((element) => window.timeClick(element));
const links = (page, name) => page.getByRole("navigation", { name }).getByRole("link").all();

const browser = await launchBrowser();
const times = { opening: [], views: {}, selections: {} };
let page;
for (let opening = 0; opening < OPENINGS; opening++) {
  await page?.close();
  page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(addStopwatch);
  await page.goto(pathToFileURL(process.argv[2]).href);
  times.opening.push(await page.evaluate(() => window.timeOpening));
}
for (const view of (await links(page, "Views")).slice(1).reverse())
  times.views[await view.textContent()] = await timeClick(view);

const rows = await page.locator(".table[aria-label=Functions] [role=rowgroup] [role=row]").all();
const stride = Math.ceil(rows.length / SELECTIONS);
for (const pane of await links(page, "Panes")) {
  const name = await pane.textContent();
  times.views[name] = await timeClick(pane);
  times.selections[name] = [];
  for (const row of rows.filter((_, index) => index % stride === 0))
    times.selections[name].push(await timeClick(row));
}
await browser.close();
console.log(JSON.stringify(times));
