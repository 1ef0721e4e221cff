// Runs with more ranks or stacks than a page shows one by one, or than their processors hold.
import assert from "node:assert/strict";
import {
  click,
  eventually,
  figure,
  filterStatus,
  fragmentOf,
  readTable,
  sonde,
  visitEverything,
} from "../harness.js";
import { manyStacks, mpiCalls, openmpRegion, samples, stretch, writeRun } from "./runs.js";

function writeJob(name, size, records) {
  const ranks = Array.from({ length: size }, (_, rank) => [
    ...records,
    mpiCalls(rank, size, rank === size - 1 ? 0 : 500),
  ]);
  writeRun(name, ...ranks);
  sonde("html", name, "-o", `${name}.html`);
}

export async function checkLargeRuns(check) {
  writeJob("crowd", 16, [samples({ "main rain": 520 }, 480), openmpRegion()]);

  await check("the parallel views warn that threads queued", async (open) => {
    for (const view of ["threads", "ranks"]) {
      const page = await open("crowd.html", `view=${view}`);
      await page.getByRole("note").getByText("queued for a processor for 48.0%").waitFor();
    }
  });

  await check("time without a stack counts in the range that holds it", async (open) => {
    // Of 900 ms, the timeline has 838.9, which begin at 62.9.
    writeRun("slow-start", [samples({ "main rain": 900 }), stretch(60, 860)]);
    sonde("html", "slow-start", "-o", "slow-start.html");
    const costs = { "0.2-0.4": "200 ms", "0-0.1": "98.2 ms", "0-1": "900 ms" };
    for (const [range, cost] of Object.entries(costs)) {
      const page = await open("slow-start.html", `metric=wall&range=${range}`);
      await eventually(() => figure(page, "Time, running or blocked (wall)"), cost);
    }
  });

  await check("many ranks get a chart, and their hosts", async (open) => {
    const page = await open("crowd.html", "view=ranks");
    // Fifteen ranks work for half the time, and the last for all of it: 8.5 of 16.
    assert.equal(await figure(page, "Load balance"), "53.1%");
    await eventually(
      async () => (await readTable(page, "Ranks", "Rank", "Work", "Host")).slice(3, 5),
      [
        ["3", "500 ms", "node0"],
        ["4", "500 ms", "node1"],
      ],
    );
    const chart = page.getByRole("img", { name: "Cost by rank" }).locator("canvas");
    const last = { position: { x: (await chart.boundingBox()).width - 5, y: 60 } };
    await chart.hover(last);
    await eventually(() => page.getByRole("tooltip").textContent(), "Rank 15Work1.00 sIn MPI0 s");
    await chart.click(last);
    await eventually(() => fragmentOf(page), { view: "functions", ranks: "15" });
  });

  await check("a filter that is malformed or names nothing says so", async (open) => {
    const page = await open("crowd.html", "view=functions");
    const messages = {
      "0,": "Ranks “0,” is not applied: write a list such as 0,4-7.",
      70: "Ranks “70” is not applied: this page has 0-15.",
    };
    for (const [text, message] of Object.entries(messages)) {
      await page.getByLabel("Ranks").fill(text);
      await eventually(() => page.getByRole("alert").textContent(), message);
      assert.equal(await filterStatus(page), "The whole run is in view");
    }
  });

  await check(
    "past their limits, the matrix and the costs are in blocks of ranks",
    async (open) => {
      writeJob("wide", 130, [samples(manyStacks(5000, 6))]);
      const page = await open("wide.html", "view=ranks");
      const readout = () => page.locator(".readout [role=status] > *").allTextContents();
      await page.getByText("2 ranks each").waitFor();
      await eventually(readout, ["Heaviest", "0-1 → 0-1", "800 B", "10 messages"]);
      await page.getByRole("application", { name: "Communication matrix" }).press("ArrowRight");
      await eventually(readout, ["From → to", "0-1 → 2-3", "800 B", "10 messages"]);
      await page.getByRole("search").getByLabel("Ranks").fill("5");
      await page.getByText("in blocks, so it shows 4-5").waitFor();
      assert.equal(await filterStatus(page), "In view: 10.0 s, 1.5% of the run");
    },
  );

  await check("a pruned page keeps self costs, and marks inclusive ones", async (open) => {
    writeRun("deep", [samples({ "main shared": 87_500, ...manyStacks(12_500, 110) })]);
    sonde("html", "deep", "-o", "deep.html");
    const page = await open("deep.html");
    await page.getByText("have [pruned frames] for their middle").waitFor();
    await click(page, "link", "Functions");
    const read = async (name) =>
      (await readTable(page, "Functions", "Function", "Inclusive", "Self"))
        .find(([shown]) => shown.startsWith(name))
        .slice(1);
    await eventually(() => read("main"), ["≥ 100%", "0%"]);
    // Every cold stack ends in radiate.
    assert.deepEqual(await read("radiate"), ["≥ 12.5%", "12.5%"]);
    await visitEverything(page);
  });
}
