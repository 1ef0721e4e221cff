// Sampled profiles that never ran, written from docs/internals/format/. Every figure follows by
// arithmetic.
import { mkdirSync, writeFileSync } from "node:fs";
import { inScratch, run } from "../harness.js";

const MILLISECOND = 1e6;
const ELAPSED = 1000 * MILLISECOND;
const HEADER = Buffer.from("\x89SONDE\r\n\x01\0\0\0", "latin1");
const FUNCTIONS = ["main", "radiate", "rain", "power", "root", "shared"];

const CRC_TABLE = Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0x82f63b78 : 0);
  return value;
});

function record(fields) {
  const bytes = [];
  const putNumber = (number) => {
    for (; number >= 0x80; number = Math.floor(number / 0x80)) bytes.push((number % 0x80) | 0x80);
    bytes.push(number);
  };
  for (const field of fields) {
    const text = typeof field === "number" ? null : Buffer.from(field);
    putNumber(text?.length ?? field);
    if (text) bytes.push(...text);
  }
  const head = Buffer.alloc(8);
  head.writeUInt32LE(bytes.length);
  head.writeInt32LE(
    ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), -1),
    4,
  );
  return Buffer.concat([head, Buffer.from(bytes)]);
}

let program;

/** A binary that only lends its functions' names. */
function buildProgram() {
  const path = inScratch("paper");
  writeFileSync(`${path}.c`, FUNCTIONS.map((name) => `int ${name}(void) { return 0; }\n`).join(""));
  run("gcc", [`${path}.c`, "-Wl,--build-id", "-o", path]);
  const symbols = [...run("nm", [path]).matchAll(/^(\w+) T (\w+)$/gm)];
  return {
    path,
    buildId: Buffer.from(/Build ID: (\w+)/.exec(run("readelf", ["-n", path]))[1], "hex"),
    addresses: new Map(symbols.map(([, address, name]) => [name, parseInt(address, 16)])),
  };
}

/** `stacks` maps "main rain root" to its milliseconds, each of which is one sample. The first also
 * queued for a processor for `queued` milliseconds. */
export function samples(stacks, queued = 0) {
  program ??= buildProgram();
  const [frames, rows] = [[], []];
  for (const [stack, cost] of Object.entries(stacks)) {
    stack.split(" ").forEach((name, depth) => {
      frames.push(depth > 0 ? 1 : frames.length / 3 + 1, 1, program.addresses.get(name));
    });
    const waited = rows.length === 0 ? queued * MILLISECOND : 0;
    rows.push(0, frames.length / 3, 0, 0, 0, cost, cost * MILLISECOND, waited);
  }
  return Buffer.concat([
    record([16, 1, frames.length / 3].concat(frames)),
    record([17, 8].concat(rows)),
  ]);
}

/** The first stack of `samples` runs from a tick below 64 to another. A tick is 2²⁰ ns. */
export function stretch(from, to) {
  return record([80, 20, 0, from, to - from, 1, 0, 0]);
}

/** Up to 5⁶ different stacks of `depth` functions below main, of one millisecond each. */
export function manyStacks(count, depth) {
  const stacks = Array.from({ length: count }, (_, number) => {
    const digits = [...number.toString(5).padStart(6, "0").padEnd(depth, "0")];
    return [["main", ...digits.map((digit) => FUNCTIONS[Number(digit) + 1])].join(" "), 1];
  });
  return Object.fromEntries(stacks);
}

/** The rank waits for `waited` of its 1,000 ms, and sends 10 messages of 80 bytes to the next. */
export function mpiCalls(rank, size, waited) {
  return Buffer.concat(
    [
      [9, rank, size],
      [64, "Some MPI", 0],
      [65, 0, 0, 1, 2, "MPI_Send"],
      [66, 0, 10, waited * MILLISECOND, 800, 0],
      [67, (rank + 1) % size, 10, 800, 0, 0],
      [68, ELAPSED, 1, 0],
    ].map(record),
  );
}

/** One region of two threads, which takes the whole run. */
export function openmpRegion() {
  const process = [48, 0, ELAPSED, ELAPSED, 2, 0, ELAPSED];
  return Buffer.concat([process, [49, 1, 0, 0, 1, 0, 0, ELAPSED, 2, 0]].map(record));
}

/** Each of `processes` is a list of the records above. Four share a host. */
export function writeRun(name, ...processes) {
  mkdirSync(inScratch(name));
  const write = (file, ...records) =>
    writeFileSync(inScratch(`${name}/${file}`), Buffer.concat([HEADER, ...records]));
  write("launch", record([1, "job", "sampled", "1", "/", 1, 1, "paper"]));
  processes.forEach((records, index) => {
    const [host, pid] = [`node${Math.floor(index / 4)}`, 100 + index];
    const start = [
      [2, host, program.path, pid, 1, 8, 1, 1, "paper"],
      [5, 2, "cpu", "seconds", "wall", "seconds"],
      [3, 1, 1, program.path, program.buildId, 0, 0, "", 0],
      [4, 0, pid, "paper", 1],
    ];
    write(`${index}.process`, ...start.map(record), ...records, record([8, 1, 0, ELAPSED, 0, 0]));
  });
}
