// What the browser tests share: running sonde, and opening its pages from file://.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { findBrowser, launchBrowser } from "./browser.js";

const here = fileURLToPath(new URL(".", import.meta.url));

export const SONDE = join(process.env.SONDE_BUILD ?? join(here, "../../build"), "bin/sonde");
export const PROGRAMS = join(here, "programs");

const scratch = mkdtempSync(join(tmpdir(), "sonde viewer é "));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function inScratch(name) {
  return join(scratch, name);
}

export function run(program, words, env = {}) {
  return execFileSync(program, words, {
    cwd: scratch,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...process.env, ...env },
    timeout: 300_000,
    maxBuffer: 1 << 28,
  });
}

export function sonde(...words) {
  return run(SONDE, words);
}

export function sondeJson(...words) {
  return JSON.parse(sonde(...words, "--format", "json"));
}

export function isInstalled(program) {
  return process.env.PATH.split(":").some((folder) => existsSync(join(folder, program)));
}

/** Runs `body` with a function that declares tests. They share one tab, as a new one takes longer
 * than most tests. Each gets `open`, and fails if its page asks for anything or logs anything. */
export function inBrowser(name, body, { skip } = {}) {
  const reason = findBrowser() ? skip : "Chromium is not installed; scripts/setup test installs it";
  test(name, { skip: reason }, async (suite) => {
    const browser = await launchBrowser();
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on("request", (request) => {
      if (!request.isNavigationRequest()) complaints.push(`asked for ${request.url()}`);
    });

    let visits = 0;
    async function open(file, fragment = "") {
      await page.setViewportSize({ width: 1500, height: 1000 });
      // With only another fragment, the page would not be loaded anew.
      await page.goto(`${pathToFileURL(inScratch(file))}?${visits++}#${fragment}`);
      await page.locator("main, .empty").first().waitFor();
      return page;
    }
    const check = (title, steps) =>
      suite.test(title, async () => {
        await steps(open);
        await page.evaluate(() => localStorage.clear());
        assert.deepEqual(complaints.splice(0), []);
      });
    try {
      await body(check);
    } finally {
      await browser.close();
    }
  });
}

/** Retries `read` until it gives `expected`, since a page draws some time after a click. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + 120_000; ;) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

export function grid(page, label) {
  return page.getByRole("grid", { name: label, exact: true });
}

/** The rows in sight, each as the texts under `titles`. */
export function readTable(page, label, ...titles) {
  return grid(page, label).evaluate((table, wanted) => {
    const texts = (row) => [...row.children].map((cell) => cell.textContent);
    const [head, ...rows] = [...table.querySelectorAll("[role=row]")].map(texts);
    return rows.map((cells) => wanted.map((title) => cells[head.indexOf(title)]));
  }, titles);
}

export async function names(page) {
  return (await readTable(page, "Functions", "Function")).flat();
}

/** The functions in the call graph. */
export function boxes(page) {
  const all = page.locator(".drawing [role=link]");
  return all.evaluateAll((found) => found.map((box) => box.ariaLabel).sort());
}

/** The line about what is in view, in the bar of filters. */
export function filterStatus(page) {
  return page.getByRole("search").getByRole("status").textContent();
}

export function click(page, role, name) {
  return page.getByRole(role, { name, exact: true }).first().click();
}

export function chooseFunction(page, name) {
  return grid(page, "Functions").getByText(name, { exact: true }).first().click();
}

export function selectedName(page) {
  return page.locator(".function-header h1 .name").textContent();
}

export function figure(page, label) {
  return page.locator(`.figure:has(.label:text-is("${label}")) .value`).textContent();
}

export function fragmentOf(page) {
  return page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
}

const SCALES = { ns: 1e-9, µs: 1e-6, ms: 1e-3, s: 1, "%": 0.01, B: 1, kB: 1e3, MB: 1e6 };

/** "≤ 1,234", "56.7 ms" or "8.9%" as a number, with times in seconds. Null for a dash. */
export function numberIn(text) {
  const match = /([\d,.]+) ?(\S*)$/.exec(text);
  return match && Number(match[1].replaceAll(",", "")) * (SCALES[match[2]] ?? 1);
}

/** For a number that is shown with three digits. */
export function assertShown(text, expected, what = "") {
  const tolerance = 0.00501 * expected + (text.endsWith("%") ? 0.0005 : 0);
  assert.ok(Math.abs(numberIn(text) - expected) <= tolerance, `${what}: ${text} for ${expected}`);
}

/** Clicks through every view, and every pane of the selected function. */
export async function visitEverything(page) {
  for (const navigation of ["Views", "Panes"]) {
    const links = page.getByRole("navigation", { name: navigation }).getByRole("link");
    for (const link of await links.all()) {
      await link.click();
      await eventually(() => link.getAttribute("aria-current"), "page");
      assert.doesNotMatch(
        await page.locator("main").innerText(),
        /NaN(%| ns|$)|undefined|Infinity|view failed/m,
      );
      const overflow = await page
        .locator("html")
        .evaluate((all) => [
          all.scrollWidth - all.clientWidth,
          all.scrollHeight - all.clientHeight,
        ]);
      assert.deepEqual(overflow, [0, 0], "the page itself must not scroll");
    }
    await click(page, "link", "Functions");
    await page.getByRole("navigation", { name: "Panes" }).waitFor();
  }
}
