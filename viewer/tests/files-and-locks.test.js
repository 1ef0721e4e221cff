// The Files and Locks views, on runs whose calls are known on paper.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  PROGRAMS,
  assertShown,
  eventually,
  figure,
  grid,
  inBrowser,
  readTable,
  run,
  sonde,
  sondeJson,
} from "./harness.js";

function recordPage(option, source, scene) {
  const path = join(PROGRAMS, "../../../tests", option, "programs", source);
  run("gcc", ["-O2", "-g", "-pthread", path, "-o", "program"]);
  sonde("record", `--${option}`, "-o", option, "--html", `${option}.html`, "./program", scene);
}

inBrowser("files and locks", async (check) => {
  recordPage("io", "files.c", "all");
  recordPage("locks", "holders.c", "waits");

  await check("a group of files, and the lines that use it", async (open) => {
    const page = await open("io.html", "view=files");
    assert.equal(await figure(page, "Written"), "28.4 MB");
    const files = await readTable(page, "Files", "Path", "Written", "Writes", "Size");
    assert.deepEqual(
      files.find(([path]) => path.startsWith("run7")),
      ["run7_step*.nc12 fileswritten over", "25.2 MB", "24", "12.6 MB"],
    );
    await grid(page, "Files").getByText("run7_step*.nc").click();
    const writes = async () => (await readTable(page, "Lines that use files", "Writes")).flat();
    await eventually(async () => (await writes()).filter(Boolean), ["24"]);
  });

  await check("a lock's wait, holder and waiter", async (open) => {
    const page = await open("locks.html", "view=locks");
    const rows = await readTable(page, "Locks", "Waiter", "Holder", "Lock", "Waits", "Wait");
    const [, holder, lock, waits, wait] = rows.find(([waiter]) => waiter.includes("lookup"));
    assert.match(holder, /rebuild/);
    assert.deepEqual([lock, waits], ["table_lock", "1"]);
    assertShown(wait, sondeJson("locks", "locks").rows.find((row) => row.waiter === "lookup").wait);
  });
});
