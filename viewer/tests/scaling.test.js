// The Scaling view, on runs with one thread and two.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  PROGRAMS,
  SONDE,
  assertShown,
  click,
  figure,
  inBrowser,
  readTable,
  run,
  sonde,
  sondeJson,
} from "./harness.js";

inBrowser("scaling", async (check) => {
  const source = join(PROGRAMS, "../../../tests/scaling/programs/planted.c");
  run("gcc", ["-O2", "-g", "-fopenmp", source, "-o", "planted"]);
  for (const threads of ["1", "2"])
    run(SONDE, ["record", "-q", "-o", `run${threads}`, "./planted", "weak"], {
      OMP_NUM_THREADS: threads,
    });
  sonde("scale", "run1", "run2", "--html", "scaling.html");

  await check("it has the command line's numbers", async (open) => {
    const page = await open("scaling.html");
    await click(page, "link", "Scaling");
    const { runs, rows } = sondeJson("scale", "run1", "run2");
    assertShown(await figure(page, "Strong scaling efficiency"), runs[1].efficiency);
    const shown = await readTable(page, "Runs", "Elapsed", "Serial");
    assertShown(shown[1][0], runs[1].elapsed);
    assertShown(shown[1][1], runs[1].loss_by_cause.serial);
    const [[loss, name]] = await readTable(page, "Functions that lose most", "Loss", "Function");
    assertShown(loss, rows[0].loss[1]);
    assert.match(name, /^set_up/);
    assert.equal(await page.getByRole("img", { name: "Speed-up" }).locator("circle").count(), 2);
  });

  await check("it has the largest run's timeline", async (open) => {
    const page = await open("scaling.html", "view=timeline");
    assert.ok(await page.locator(".timeline canvas").first().boundingBox());
  });
});
