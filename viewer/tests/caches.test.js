// The view of misses by variable, and of the roofline.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PROGRAMS, inBrowser, readTable, run, sonde, sondeJson } from "./harness.js";

inBrowser("Caches", async (check) => {
  run("gcc", ["-O2", "-g", join(PROGRAMS, "sweeps.c"), "-o", "sweeps"]);
  sonde("record", "-q", "--rate", "4000", "-o", "timed", "./sweeps");
  sonde("record", "-q", "--roofline", "-o", "counted", "./sweeps");
  sonde("html", "counted", "--with", "timed", "-o", "caches.html");
  sonde("html", "timed", "--with", "counted", "-o", "timed.html");

  await check("a point of the roofline leads to its loop", async (open) => {
    const [loop] = sondeJson("roofline", "timed", "counted").rows;
    const page = await open("caches.html", "view=caches");
    const [shown] = await readTable(page, "Loops", "Loop", "Bound");
    assert.deepEqual(shown, [loop.loop, loop.bound]);
    await page.locator(".roofline circle").first().click();
    assert.match(page.url(), new RegExp(`line=${loop.line}&pane=source`));
  });

  for (const file of ["caches.html", "timed.html"])
    await check(`each variable lists the lines that miss it, in ${file}`, async (open) => {
      const page = await open(file, "view=caches");
      const variables = await readTable(page, "Variables", "Variable", "Storage");
      assert.deepEqual(variables[0], ["field", "static"]);
      const lines = await readTable(page, "Lines that miss", "Function", "Line");
      assert.deepEqual(lines[0], ["main", "sweeps.c:12"]);
    });
});
