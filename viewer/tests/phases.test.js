// The view of phases and of time.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PROGRAMS, assertShown, inBrowser, readTable, run, sonde, sondeJson } from "./harness.js";

inBrowser("phases", async (check) => {
  const source = join(PROGRAMS, "../../../tests/phases/programs/marked.c");
  run("gcc", ["-O2", "-g", "-pthread", source, "-o", "marked"]);
  sonde("record", "-o", "run", "--html", "run.html", "./marked", "steps");

  await check("the tables have the command line's numbers", async (open) => {
    const page = await open("run.html", "view=periods");
    for (const [label, key] of [
      ["Phases", "phase"],
      ["Over time", "time"],
    ]) {
      const { rows } = sondeJson("report", "run", "--by", key);
      const shown = await readTable(page, label, "Elapsed", "Cost");
      assert.equal(shown.length, rows.length);
      shown.forEach(([elapsed, cost], index) => {
        assertShown(elapsed, rows[index].elapsed);
        assertShown(cost, rows[index].self);
      });
    }
    assert.ok((await readTable(page, "Phases", "Phase")).flat().includes("<b>öutput</b>"));
  });

  await check(
    "the overview divides the time as info does, below a bar of one row",
    async (open) => {
      const page = await open("run.html", "view=overview");
      await page.setViewportSize({ width: 1280, height: 800 });
      const card = await page.getByRole("region", { name: "How the time divides" }).innerText();
      const computing = /computing ([\d.]+)%/;
      const [shown, said] = [card, String(sonde("info", "run"))].map(
        (text) => computing.exec(text)[1],
      );
      assert.ok(Math.abs(shown - said) <= 0.55, `${shown} against ${said}`);
      const [bar, tabs] = await Promise.all(
        [".top-bar", ".top-bar .tabs"].map((part) => page.locator(part).boundingBox()),
      );
      assert.ok(bar.height < tabs.height + 2);
    },
  );

  await check("a page of one phase holds no other", async (open) => {
    sonde("html", "run", "--phase", "solve", "-o", "solve.html");
    const page = await open("solve.html", "view=periods&code=mine");
    assert.deepEqual(await readTable(page, "Phases", "Phase", "Steps"), [["solve", "100"]]);
    assert.match(await page.locator("body").innerText(), /--phase solve/);
  });
});
