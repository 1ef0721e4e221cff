// The parallel views, on a real run of two ranks with two threads each.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  PROGRAMS,
  SONDE,
  assertShown,
  click,
  eventually,
  figure,
  fragmentOf,
  grid,
  inBrowser,
  isInstalled,
  numberIn,
  readTable,
  run,
  selectedName,
  sondeJson,
  visitEverything,
} from "./harness.js";

// Waiting must not spin, or four threads would starve each other on a small machine.
const SETTINGS = {
  OMP_NUM_THREADS: "2",
  OMP_WAIT_POLICY: "passive",
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_btl: "self,vader",
  OMPI_MCA_mpi_yield_when_idle: "1",
  OMPI_MCA_oob_tcp_if_include: "lo",
  OMPI_MCA_pml: "ob1",
};

const skip = isInstalled("mpif90.openmpi")
  ? false
  : "Open MPI is not installed; scripts/setup test installs it";

async function costInView(page) {
  const status = page.getByRole("search").getByRole("status").filter({ hasText: "In view" });
  return /In view: ([^,]+),/.exec(await status.textContent())[1];
}

async function checkParallelViews(check) {
  run("mpif90.openmpi", ["-O2", "-g", "-fopenmp", join(PROGRAMS, "ocean.f90"), "-o", "ocean"]);
  const launch = ["--oversubscribe", "--bind-to", "none", "-np", "2"];
  run(
    "mpirun.openmpi",
    [...launch, SONDE, "record", "-o", "run", "--html", "run.html", "./ocean"],
    SETTINGS,
  );

  await check(
    "the MPI view has the command line's numbers and the program's messages",
    async (open) => {
      const page = await open("run.html");
      const mpi = sondeJson("mpi", "run");
      assertShown(await figure(page, "Hybrid efficiency"), mpi.hybrid_efficiency);
      await visitEverything(page);
      await click(page, "link", "MPI");
      assertShown(await figure(page, "Load balance"), mpi.load_balance);
      assertShown(await figure(page, "MPI parallel efficiency"), mpi.parallel_efficiency);
      const read = async () =>
        (await readTable(page, "MPI calls", "Call", "Calls", "Sent")).find(
          ([call]) => call === "MPI_Allreduce",
        );
      await eventually(read, ["MPI_Allreduce", "20", "160 B"]);

      // In each of 10 steps, a rank sends its neighbour 4,000 and 1,000 doubles.
      const matrix = page.getByRole("application", { name: "Communication matrix" });
      const readout = () => page.locator(".readout [role=status] > *").allTextContents();
      await eventually(readout, ["Heaviest", "0 → 1", "400 kB", "20 messages"]);
      await matrix.press("ArrowDown");
      await eventually(readout, ["From → to", "1 → 1", "0 B", "0 messages"]);
    },
  );

  await check("ranks and threads can be filtered", async (open) => {
    const page = await open("run.html", "view=ranks&units=amount");
    await grid(page, "Ranks").getByRole("row").last().click();
    assertShown(await costInView(page), sondeJson("report", "run", "--rank", "1").total);
    await page.getByRole("search").getByLabel("Threads").fill("0");
    await eventually(async () => (await fragmentOf(page)).threads, "0");
    assertShown(
      await costInView(page),
      sondeJson("report", "run", "--rank", "1", "--thread", "0").total,
    );

    await click(page, "button", "Clear filters");
    await click(page, "link", "Spread");
    await eventually(async () => (await readTable(page, "Spread", "Rank")).flat(), ["0", "1"]);
    const name = await selectedName(page);
    const { rows } = sondeJson("report", "run", "--by", "rank,function");
    for (const [rank, self] of await readTable(page, "Spread", "Rank", "Self"))
      assertShown(
        self,
        rows.find((row) => row.rank === Number(rank) && row.function === name)?.self ?? 0,
      );
  });

  await check(
    "the OpenMP view has the command line's numbers and leads to the source",
    async (open) => {
      const page = await open("run.html", "view=threads");
      const openmp = sondeJson("openmp", "run");
      assertShown(await figure(page, "Serial time"), openmp.serial);
      const bars = await page
        .locator(".histogram > div")
        .evaluateAll((all) => all.map((bar) => bar.title));
      assert.equal(bars.length, 3);
      bars.forEach((title, busy) =>
        assertShown(/: ([^,]+),/.exec(title)[1], openmp.utilisation[busy]),
      );

      await eventually(
        async () => (await readTable(page, "Regions", "Threads")).flat(),
        ["2", "2", "2"],
      );
      for (const [name, imbalance, instances] of await readTable(
        page,
        "Regions",
        "Region",
        "Imbalance",
        "Instances",
      )) {
        assert.equal(instances, "160");
        assertShown(
          imbalance,
          openmp.rows.find((row) => name.startsWith(row.function)).imbalance,
          name,
        );
      }
      await grid(page, "Regions").getByText("mix_columns").click();
      await page.getByText(/In ocean::mix_columns/).waitFor();
      await click(page, "link", "Source");
      await page.getByRole("option", { selected: true }).getByText("schedule(static)").waitFor();
    },
  );

  await check("a range of the timeline filters the other views", async (open) => {
    const page = await open("run.html", "view=timeline&metric=wall&threads=0&ranks=0");
    const box = await page.locator(".timeline canvas").first().boundingBox();
    await page.mouse.move(box.x + 0.5 * box.width, box.y + 40);
    await page.mouse.down();
    await page.mouse.move(box.x + 0.8 * box.width, box.y + 40);
    await page.mouse.up();
    await page.getByText("estimated from the timeline").waitFor();

    // One thread that lives through the range spends just that much wall time in it.
    const [from, to] = (await fragmentOf(page)).range.split("-").map(Number);
    const shown = await costInView(page);
    assert.ok(
      numberIn(shown) <= 1.01 * (to - from) && numberIn(shown) > 0.5 * (to - from),
      `${shown} in ${from}-${to}`,
    );
    await click(page, "button", "Regions");
    await page
      .locator(".legend")
      .getByText(/mix_columns/)
      .waitFor();
    await click(page, "button", "Zoom to range");
    await click(page, "link", "Overview");
    await eventually(() => figure(page, "Time, running or blocked (wall)"), shown);
  });

  await check("advice is that of the command line", async (open) => {
    const page = await open("run.html", "view=advice");
    const { rows } = sondeJson("advise", "run");
    assert.equal(await page.locator(".finding").count(), rows.length);
    const finding = page.locator(".finding", { hasText: "sqrt" }).first();
    await finding.getByRole("link").click();
    await page.getByRole("option", { selected: true }).getByText("1.5_dp").waitFor();
  });
}

inBrowser("parallel views", checkParallelViews, { skip });
