// Callgrind files whose right answers follow from arithmetic.
import { writeFileSync } from "node:fs";
import { inScratch } from "./harness.js";

export const MARKUP = "</script><b>bold</b><img src=x onerror=alert`1`>";

/** `functions` maps a name to its module, its own costs by line, and its calls. Data reads are
 * always half of the instructions, and a tenth of the reads miss. */
function part(functions) {
  const costs = (instructions) => `${instructions} ${instructions / 2} ${instructions / 20}`;
  const moduleOf = (name) => functions[name].module ?? "model";
  return Object.entries(functions).flatMap(([name, { lines, calls = [] }]) => [
    `ob=${moduleOf(name)}`,
    `fl=${inScratch("mödel file.c")}`,
    `fn=${name}`,
    ...Object.entries(lines).map(([line, cost]) => `${line} ${costs(cost)}`),
    ...calls.flatMap(([line, callee, count, cost]) => [
      `cob=${moduleOf(callee)}`,
      `cfn=${callee}`,
      `calls=${count} 1`,
      `${line} ${costs(cost)}`,
    ]),
  ]);
}

export function writeCallgrind(name, ...parts) {
  const sections = parts.flatMap((functions, index) => [
    `part: ${index + 1}`,
    "positions: line",
    "events: Ir Dr D1mr",
    ...part(functions),
  ]);
  const lines = ["# callgrind format", "version: 1", `cmd: model ${MARKUP}`, ...sections];
  writeFileSync(inScratch(name), `${lines.join("\n")}\n`);
}

/** 10,000 instructions in part 1 if `solverCost` is 3,000, and 2,000 in part 2. */
export function writeModel(name, solverCost = 3000) {
  const source = ["int main() {", "  solve();", `  /* ${MARKUP} */`, "  even();", "}"];
  writeFileSync(inScratch("mödel file.c"), `\uFEFF${source.join("\r\n")}\r\n`);
  const first = {
    main: {
      lines: { 1: 200, 3: 800 },
      calls: [
        [2, "Grid::solve(int)", 5, solverCost + 3000],
        [3, MARKUP, 1, 2000],
        [4, "even", 1, 1000],
      ],
    },
    "Grid::solve(int)": { lines: { 2: solverCost }, calls: [[2, "pow", 300, 3000]] },
    [MARKUP]: { lines: { 3: 1000 }, calls: [[3, "pow", 100, 1000]] },
    pow: { module: "libm.so.6", lines: { 0: 4000 } },
    even: { lines: { 4: 600 }, calls: [[4, "odd", 2, 1000]] },
    odd: { lines: { 4: 400 }, calls: [[4, "even", 1, 500]] },
  };
  const second = {
    main: { lines: { 5: 400 }, calls: [[5, "output", 1, 1600]] },
    output: { lines: { 5: 1600 } },
  };
  writeCallgrind(name, first, second);
}

/** Runs a random recursive program on paper, so that its costs are those of a possible run. */
export function writeRandom(name, seed) {
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const functions = {};
  function call(id, depth) {
    const own = (functions[`f${id}`] ??= { lines: { 1: 0 }, calls: [] });
    let cost = 20 * (1 + random(50));
    own.lines[1] += cost;
    for (let calls = depth < 5 ? 1 + random(3) : 0; calls > 0; calls--) {
      const callee = Math.min(19, Math.max(1, id - 1 + random(7)));
      const inclusive = call(callee, depth + 1);
      own.calls.push([2 + random(2), `f${callee}`, 1, inclusive]);
      cost += inclusive;
    }
    return cost;
  }
  call(0, 0);
  writeCallgrind(name, functions);
}
