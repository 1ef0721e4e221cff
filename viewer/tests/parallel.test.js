// The parallel views, on a real run of two ranks with two threads each.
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
  filterStatus,
  fragmentOf,
  grid,
  inBrowser,
  isInstalled,
  numberIn,
  readTable,
  run,
  selectedName,
  sonde,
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

  await check(
    "the causes of waiting are the command line's, and lead to the source",
    async (open) => {
      const page = await open("run.html", "view=ranks");
      const mpi = sondeJson("mpi", "run", "--by", "cause");
      assertShown(await figure(page, "Serialisation efficiency"), mpi.serialisation_efficiency);
      assertShown(await figure(page, "Transfer efficiency"), mpi.transfer_efficiency);
      const [[caused, rank, call]] = await readTable(
        page,
        "Causes of waiting",
        "Caused",
        "Late rank",
        "Others wait in",
      );
      assertShown(caused, mpi.rows[0].caused);
      assert.deepEqual([Number(rank), call], [mpi.rows[0].rank, mpi.rows[0].call]);
      const [[transfer]] = await readTable(page, "MPI calls", "Transfer");
      const [site] = sondeJson("mpi", "run").rows;
      if (site.transfer === null) assert.equal(transfer, "–");
      else assertShown(transfer, site.transfer);
      await grid(page, "Causes of waiting").getByRole("row").nth(1).click();
      await eventually(async () => (await fragmentOf(page)).view === "ranks", false);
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

    // One thread that lives through the range spends about that much wall time in it, and never
    // more. The figure is rounded to three digits.
    const [from, to] = (await fragmentOf(page)).range.split("-").map(Number);
    const shown = await costInView(page);
    assert.ok(
      numberIn(shown) <= 1.005 * (to - from) && numberIn(shown) > 0.5 * (to - from),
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

  await check("the views that a filter does not change say so", async (open) => {
    for (const view of ["ranks", "threads", "overview"]) {
      const page = await open("run.html", `view=${view}&ranks=1`);
      const notice = page.getByRole("note").filter({ hasText: "whatever the filters" });
      await eventually(() => notice.count(), 1);
      await click(page, "button", "Clear filters");
      await eventually(() => notice.count(), 0);
    }
  });

  await check("a range over everything holds the whole run, sleeping threads too", async (open) => {
    const page = await open("run.html", "view=timeline&metric=wall");
    await page.getByLabel(/sleeping threads/).check();
    const box = await page.locator(".timeline canvas").first().boundingBox();
    await page.mouse.move(box.x + 20, box.y + 40);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width - 1, box.y + 40);
    await page.mouse.up();
    await eventually(async () => (await filterStatus(page)).split(", ")[1], "100% of the run");
  });

  await check("a narrow range shows its ends, and clearing it zooms out", async (open) => {
    const page = await open("run.html", "view=timeline&range=1.2001-1.2004");
    await page.getByText("1.20010 s to 1.20040 s").waitFor();
    await click(page, "button", "Zoom to range");
    await page.getByRole("button", { name: "Zoom out" }).waitFor();
    await click(page, "button", "Clear filters");
    await eventually(() => fragmentOf(page), { view: "timeline" });
  });

  await check("a region keeps its source in a range in which it did not run", async (open) => {
    const page = await open("run.html", "view=threads&range=0-0.005");
    await grid(page, "Regions").getByText("mix_columns").click();
    await page.getByText(/In ocean::mix_columns/).waitFor();
    await click(page, "link", "Source");
    await page.getByRole("option", { selected: true }).getByText("schedule(static)").waitFor();
    await page.getByText("did not run in this range").waitFor();
    await click(page, "link", "Callee map");
    await page.getByText("Nothing to map").waitFor();
  });

  await check("the end of a region leads to its directive", async (open) => {
    const page = await open("run.html", "view=threads");
    await grid(page, "Regions").getByText("mix_columns").click();
    await page.getByText(/In ocean::mix_columns/).waitFor();
    await grid(page, "Barriers and locks").getByText("end of the region").click();
    await page.getByRole("option", { selected: true }).getByText("schedule(static)").waitFor();
  });

  await check("a spread over threads leaves out MPI's helpers", async (open) => {
    const page = await open("run.html", "view=functions&pane=spread&search=advect");
    await page.getByRole("searchbox").press("Enter");
    await eventually(async () => /advect/.test(await selectedName(page)), true);
    await click(page, "button", "Threads");
    await eventually(async () => (await readTable(page, "Spread", "Thread")).length, 2);
    const [first, second] = (await readTable(page, "Spread", "Inclusive")).flat().map(numberIn);
    const above = /([\d.]+)% above/.exec(await page.getByText("above the mean").textContent())[1];
    // Each cost is shown to within half a percent.
    assert.ok(Math.abs(above / 100 - Math.abs(first - second) / (first + second)) < 0.006);
  });

  await check(
    "an inlined region is under its call, though the line table lacks it",
    async (open) => {
      const page = await open("run.html", "view=functions&pane=source");
      await chooseFunction(page, "model");
      const lines = page.getByRole("listbox", { name: "Source" }).getByRole("option");
      const { rows } = sondeJson("callees", "model", "run");
      const calls = { advect: 75, mix_columns: 79, close_budget: 83 };
      for (const [name, line] of Object.entries(calls)) {
        assert.equal(rows.find((row) => row.function.includes(name)).line, line);
        await eventually(async () => {
          const texts = await lines.allTextContents();
          return texts[texts.findIndex((text) => text.includes(`↳ocean::${name}`)) - 1]
            .split(" ")
            .at(-1);
        }, `${name}()`);
      }
    },
  );

  await check("the overview names OpenMP's waiting", async (open) => {
    const page = await open("run.html", "metric=wall");
    await grid(page, "Modules").getByText("[OpenMP wait]").waitFor();
  });

  await check("a page of part of a run says so in every view", async (open) => {
    for (const filter of ["--rank 1", "--thread 0 --focus melt_ice"]) {
      sonde("html", "run", ...filter.split(" "), "-o", "part.html");
      const page = await open("part.html");
      for (const link of await page.getByRole("navigation").first().getByRole("link").all()) {
        await link.click();
        await page.getByRole("search").getByText(`Only ${filter}`).waitFor();
        assert.equal(await filterStatus(page), "Only part of the run is in this page");
      }
    }
  });

  await check("a counted profile has its MPI calls", async (open) => {
    const record = [SONDE, "record", "--exact", "-o", "counted", "--html", "counted.html"];
    run("mpirun.openmpi", [...launch, ...record, "./ocean"], { ...SETTINGS, OMP_NUM_THREADS: "1" });
    const page = await open("counted.html", "view=ranks");
    const read = async () =>
      Object.fromEntries(await readTable(page, "MPI calls", "Call", "Calls"));
    await eventually(async () => (await read()).MPI_Allreduce, "20");
    assertShown(await figure(page, "Load balance"), sondeJson("mpi", "counted").load_balance);
    const forks = sondeJson("callers", "GOMP_parallel", "counted").rows.filter(
      (row) => row.function === "model",
    );
    assert.deepEqual(forks.map(({ line }) => line).sort(), [75, 79, 83]);
    await page.getByText("Only a sampled profile records who sends").waitFor();
    await visitEverything(page);
  });

  await check("advice is that of the command line", async (open) => {
    const page = await open("run.html", "view=advice");
    const { rows } = sondeJson("advise", "run");
    assert.equal(await page.locator(".finding").count(), rows.at(-1).group);
    assert.deepEqual(
      await page.locator(".evidence").allTextContents(),
      rows.map(({ evidence }) => evidence),
    );
    const gains = sonde("advise", "run").match(/(?<=gains ).*%$/gm);
    assert.deepEqual(
      await page.locator(".stake").allTextContents(),
      gains.map((gain) => `${gain}to gain`),
    );
    const finding = page.locator(".finding", { hasText: "sqrt" }).first();
    await finding.getByRole("link").first().click();
    await page.getByRole("option", { selected: true }).getByText("1.5_dp").waitFor();
  });
}

inBrowser("parallel views", checkParallelViews, { skip });
