// Pages of sonde's own profiles of a real program, sampled and counted.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  PROGRAMS,
  SONDE,
  assertShown,
  chooseFunction,
  click,
  eventually,
  figure,
  fragmentOf,
  grid,
  inBrowser,
  numberIn,
  readTable,
  run,
  selectedName,
  sonde,
  sondeJson,
  visitEverything,
} from "./harness.js";

const ROW_HEIGHT = 21;

/** Rows by function. A stack whose middle the sampler skipped makes a cycle, whose badge goes. */
async function readByName(page, label, ...titles) {
  const rows = await readTable(page, label, ...titles);
  return Object.fromEntries(rows.map(([name, ...rest]) => [name.replace(/cycle \d+$/, ""), rest]));
}

async function assertTableIsReport(page, profile, metric) {
  await page.getByLabel("Metric", { exact: true }).selectOption(metric);
  const { rows } = sondeJson("report", profile, "--metric", metric);
  for (const name of ["main", "spin", "descend", "folded_in"]) {
    const expected = rows.find((row) => row.function === name);
    await page.getByRole("searchbox").fill(name);
    const read = async () =>
      (await readByName(page, "Functions", "Function", "Inclusive", "Self"))[name];
    await eventually(async () => (await read()) !== undefined, true);
    const [inclusive, self] = await read();
    assertShown(inclusive, expected.inclusive, name);
    assertShown(self, expected.self, name);
  }
}

/** The names down the flame graph at `share` of its width, as its tooltips give them. */
async function flameColumn(page, share, depth) {
  const canvas = page.locator(".flame canvas");
  const { width } = await canvas.boundingBox();
  const names = [];
  for (let row = 0; row < depth; row++) {
    await canvas.hover({ position: { x: share * width, y: (row + 0.5) * ROW_HEIGHT } });
    names.push(await page.locator("#tooltip strong").textContent());
  }
  return names;
}

inBrowser("recorded profiles", async (check) => {
  run("gcc", ["-O1", "-g", join(PROGRAMS, "stacks.c"), "-o", "stacks"]);
  sonde("record", "-o", "sampled", "--html", "sampled.html", "./stacks", "400000000");

  await check("a sampled profile has the command line's numbers", async (open) => {
    const page = await open("sampled.html", "units=amount");
    assertShown(await figure(page, "Processor time (cpu)"), sondeJson("report", "sampled").total);
    await visitEverything(page);
    await assertTableIsReport(page, "sampled", "cpu");
    await assertTableIsReport(page, "sampled", "wall");
  });

  await check("the switch to own code gives the numbers of --mine", async (open) => {
    run("gcc", [
      "-O1",
      "-g",
      join(PROGRAMS, "../../../tests/reading/programs/sorting.c"),
      "-o",
      "sorting",
    ]);
    sonde("record", "--exact", "-o", "sorted", "--html", "sorted.html", "./sorting");
    const page = await open("sorted.html", "view=functions&units=amount");
    await click(page, "checkbox", "My code");
    const { rows } = sondeJson("report", "sorted", "--mine");
    const read = () => readByName(page, "Functions", "Function", "Self", "Calls", "Charged for");
    const names = rows.map((row) => row.function).sort();
    await eventually(async () => Object.keys(await read()).sort(), names);
    const shown = await read();
    for (const row of rows) assertShown(shown[row.function][0], row.self, row.function);
    assertShown(shown.compare[1], rows.find((row) => row.function === "compare").calls);
    assert.match(shown.main[2], /in\s*qsort/);
    await visitEverything(page);
  });

  await check("callers at any distance count recursion once", async (open) => {
    const page = await open("sampled.html", "view=functions&units=amount&reach=all");
    await chooseFunction(page, "spin");
    const read = () => readByName(page, "All callers", "Caller at any distance", "Cost");
    await eventually(async () => "descend" in (await read()), true);
    const shown = await read();
    for (const row of sondeJson("callers", "spin", "sampled", "--all").rows)
      assertShown(shown[row.function][0], row.inclusive, row.function);
    await click(page, "button", "Direct");
    await chooseFunction(page, "main");
    await eventually(
      async () => (await readTable(page, "Callees", "Callee")).flat().includes("folded_ininlined"),
      true,
    );
  });

  await check("the flame graph focuses, zooms, searches, folds and inverts", async (open) => {
    const page = await open("sampled.html", "view=functions");
    await chooseFunction(page, "main");
    await page.locator(".function-header").getByRole("link", { name: "Flame graph" }).click();
    await eventually(() => flameColumn(page, 0.02, 3), ["main", "folded_in", "spin"]);
    assert.deepEqual(await flameColumn(page, 0.93, 4), ["main", "descend", "descend", "descend"]);
    await page.getByLabel("Collapse recursion").check();
    const lastOf = async () => (await flameColumn(page, 0.93, 3)).slice(1);
    await eventually(async () => (await lastOf())[1] !== "descend", true);

    await page.mouse.click(
      1400,
      (await page.locator(".flame canvas").boundingBox()).y + 1.5 * ROW_HEIGHT,
    );
    await eventually(() => flameColumn(page, 0.02, 2), ["main", "descend"]);
    await page.reload();
    await eventually(() => flameColumn(page, 0.02, 2), ["main", "descend"]);

    await page.getByRole("searchbox").fill("desc");
    const status = page.getByRole("status").filter({ hasText: "1 function" });
    const { rows, total } = sondeJson("report", "sampled");
    const share = rows.find((row) => row.function === "descend").inclusive / total;
    assertShown(/[\d.]+%/.exec(await status.textContent())[0], share);

    await click(page, "button", "Clear the focus");
    await click(page, "button", "Bottom up");
    await eventually(() => flameColumn(page, 0.02, 4), ["All", "spin", "folded_in", "main"]);
    await page
      .locator(".flame canvas")
      .click({ position: { x: 30, y: 2.5 * ROW_HEIGHT }, modifiers: ["Shift"] });
    await eventually(() => selectedName(page), "folded_in");
  });

  await check("a search counts only what is in the focus", async (open) => {
    const page = await open("sampled.html", "view=functions");
    await chooseFunction(page, "folded_in");
    await page.locator(".function-header").getByRole("link", { name: "Flame graph" }).click();
    const status = () => page.locator("main").getByRole("status").textContent();
    await page.getByRole("searchbox").fill("descend");
    await eventually(status, "0 functions");
    await page.getByRole("searchbox").fill("spin");
    await eventually(async () => (await status()).startsWith("1 function"), true);
    const { total } = sondeJson("report", "sampled");
    const { rows } = sondeJson("report", "sampled", "--focus", "folded_in");
    const cost = rows.find((row) => row.function === "spin").inclusive;
    assertShown(/[\d.]+%/.exec(await status())[0], cost / total);
  });

  await check("a program that only sleeps has its sleep in the timeline", async (open) => {
    sonde("record", "-o", "asleep", "--html", "asleep.html", "sleep", "0.4");
    const page = await open("asleep.html", "view=timeline&metric=wall");
    await page
      .locator(".timeline canvas")
      .last()
      .hover({ position: { x: 1200, y: 8 } });
    await page.getByRole("tooltip").getByText("blocked", { exact: true }).waitFor();
  });

  await check(
    "nested regions are marked, and a serial sleep leads to its wall time",
    async (open) => {
      run("gcc", ["-O1", "-g", "-fopenmp", join(PROGRAMS, "nested.c"), "-o", "nested"]);
      const record = ["record", "-o", "teams", "--html", "teams.html", "./nested"];
      run(SONDE, record, { OMP_MAX_ACTIVE_LEVELS: "2", OMP_WAIT_POLICY: "passive" });
      const page = await open("teams.html", "view=threads");
      await eventually(
        async () =>
          (await readTable(page, "Regions", "Instances", "Threads", "Region"))
            .map(([instances, threads, name]) => [instances, threads, name.endsWith("nested")])
            .sort(),
        [
          ["1", "2", false],
          ["2", "3", true],
        ],
      );
      await grid(page, "Serial functions")
        .getByText(/nanosleep/)
        .click();
      const self = await page.locator(".function-header dd").last().textContent();
      const { rows } = sondeJson("report", "teams", "--metric", "wall");
      assertShown(self, rows.find((row) => /nanosleep/.test(row.function) && row.self > 0).self);
    },
  );

  run("gcc", ["-O1", join(PROGRAMS, "branches.c"), "-o", "branches"]);
  sonde("record", "--cache", "-o", "bare", "--html", "bare.html", "./branches");

  await check("advice names its metric, and leads to a loop that has no line", async (open) => {
    const page = await open("bare.html", "metric=D1mr");
    const advice = page.getByRole("region", { name: "What to change" });
    await advice.getByText(/shares of .*Instructions \(Ir\)/).waitFor();
    const finding = advice.locator(".finding", { hasText: "against the order" });
    await finding.getByRole("link").click();
    const { evidence } = sondeJson("advise", "bare").rows.find(({ kind }) => kind === "loop-order");
    const marked = page.getByRole("option", { selected: true });
    await eventually(() => marked.locator(".address").textContent(), /0x(\w+)/.exec(evidence)[1]);
    assert.equal(await marked.locator(".plain").textContent(), "1.00 M");
  });

  await check("a hot loop has the diagnosis of the command line", async (open) => {
    const page = await open("bare.html", "view=advice");
    const [{ diagnosis }] = sondeJson("report", "bare", "--by", "loop").rows;
    assert.equal(await page.locator(".loop-note p").first().textContent(), diagnosis);
  });

  await check("control flow past its limit is still one piece, with its loop", async (open) => {
    const page = await open("bare.html", "view=functions&pane=flow&search=decide");
    await page.getByRole("searchbox").press("Enter");
    await page.getByText("cheapest are in the dashed boxes").waitFor();
    const links = await page.locator(".drawing").evaluate((drawing) => {
      const blocks = [...drawing.querySelectorAll("rect[rx='7']")].map((block) =>
        block.getBoundingClientRect(),
      );
      const blockAt = (arrow, length) => {
        const { x, y } = arrow.getPointAtLength(length).matrixTransform(arrow.getScreenCTM());
        const distances = blocks.map((box) =>
          Math.hypot(
            Math.max(box.left - x, 0, x - box.right),
            Math.max(box.top - y, 0, y - box.bottom),
          ),
        );
        return distances.indexOf(Math.min(...distances));
      };
      const arrows = [...drawing.querySelectorAll("path[fill=none]")];
      const ends = arrows.map((arrow) => [
        blockAt(arrow, 0),
        blockAt(arrow, arrow.getTotalLength()),
      ]);
      return { count: blocks.length, ends };
    });
    function reachedFrom(start) {
      const next = (block) => links.ends.filter(([from, to]) => from === block && to !== block);
      const reached = new Set(next(start).map(([, to]) => to));
      for (const block of reached) next(block).forEach(([, to]) => reached.add(to));
      return reached;
    }
    assert.equal(reachedFrom(0).add(0).size, links.count);
    assert.ok(reachedFrom(20).has(20), "a block in the middle leads back to itself");
  });

  await check("an exact profile has counts on its instructions, jumps and blocks", async (open) => {
    sonde("record", "--exact", "-o", "exact", "--html", "exact.html", "./stacks", "1000");
    const page = await open("exact.html", "units=amount");
    await visitEverything(page);
    await assertTableIsReport(page, "exact", "Ir");
    await page.getByRole("searchbox").fill("descend");
    await eventually(
      async () => numberIn((await readTable(page, "Functions", "Calls"))[0][0]),
      5000,
    );

    // The loop goes round 3,000 and 1,000 times, and jumps back in all but the last round of each.
    await page.getByRole("searchbox").fill("spin");
    await chooseFunction(page, "spin");
    await click(page, "link", "Machine code");
    const code = page.getByRole("listbox", { name: "Machine code" });
    await code.getByTitle("Taken 3,998 of 4,000 times").waitFor();
    assert.ok((await page.locator(".jump-arrows path").count()) > 0);
    await page.getByRole("option").filter({ hasText: "</script><b>the loop</b>" }).click();
    await eventually(async () => (await fragmentOf(page)).line, "15");
    const marked = code.getByRole("option", { selected: true }).locator(".plain");
    await eventually(async () => [...new Set(await marked.allTextContents())], ["4,000"]);

    await click(page, "link", "Control flow");
    await page.locator(".drawing").getByText("3,998×").waitFor();
    await page.locator(".drawing").getByText("· 4,000×").waitFor();
  });

  await check("an exact profile's trees are those of the command line", async (open) => {
    const page = await open("exact.html", "view=functions&units=amount&reach=all");
    await chooseFunction(page, "spin");
    const read = () => readByName(page, "All callers", "Caller at any distance", "Cost");
    await eventually(async () => "descend" in (await read()), true);
    const shown = await read();
    for (const row of sondeJson("callers", "spin", "exact", "--all").rows) {
      assertShown(shown[row.function][0], row.inclusive, row.function);
      assert.doesNotMatch(shown[row.function][0], /[≈≤]/);
    }

    await chooseFunction(page, "main");
    await page.locator(".function-header").getByRole("link", { name: "Flame graph" }).click();
    const { rows } = sondeJson("tree", "exact", "--focus", "main");
    const costliest = rows.filter((row, index) => row.depth === index).map((row) => row.function);
    assert.deepEqual(await flameColumn(page, 0.01, costliest.length), costliest);
  });
});
