// The Memory view, on a run whose allocations are known on paper.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  PROGRAMS,
  click,
  figure,
  fragmentOf,
  inBrowser,
  readTable,
  run,
  sonde,
} from "./harness.js";

inBrowser("memory", async (check) => {
  const source = join(PROGRAMS, "../../../tests/memory/programs/arrays.f90");
  run("gfortran", ["-O2", "-g", "-fno-inline", source, "-o", "arrays"]);
  sonde("record", "--memory", "-o", "heap", "--html", "heap.html", "./arrays");
  sonde("record", "-o", "plain", "--html", "plain.html", "./arrays");
  const blocks = join(source, "../blocks.c");
  run("gcc", ["-O2", "-g", blocks, "-o", "blocks"]);
  sonde("record", "-o", "family", "--html", "family.html", "./blocks", "thread-and-child");

  await check("bytes that may lack a thread's say so", async (open) => {
    const page = await open("family.html", "view=memory");
    await page.getByText("may lack those of threads that ended").waitFor();
  });

  await check("the lines, static arrays and stacks of the peak", async (open) => {
    const page = await open("heap.html", "view=memory");
    const lines = await readTable(page, "Lines that allocate", "Peak", "Variable");
    assert.deepEqual(lines[0], ["16.0 MB", "big"]);
    assert.deepEqual(await readTable(page, "Static arrays", "Size", "Variable"), [
      ["2.00 MB", "pressure"],
      ["800 kB", "grid"],
    ]);
    await click(page, "link", "Open");
    assert.deepEqual(await fragmentOf(page), { view: "flame", metric: "peak", units: "amount" });
  });

  await check("without --memory, the size and a hint", async (open) => {
    const page = await open("plain.html", "view=memory");
    assert.match(await figure(page, "Peak resident size"), /2\d\.\d MB/);
    await page.getByText("record with --memory").waitFor();
  });
});
