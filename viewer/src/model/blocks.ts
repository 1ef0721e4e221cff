// Splits a listing of a counted profile into the basic blocks that ran.
import { type Code, FLOW } from "../data/profile";
import { costliestFirst } from "./calls";
import type { Instruction, Listing } from "./machine-code";
import { sum } from "./numbers";

const BLOCK_LIMIT = 45;

export interface Block {
  instructions: Instruction[];
  /** With the cost of its calls. */
  cost: number;
  executions: number;
}

export interface Transfer {
  /** Indices of blocks. */
  from: number;
  to: number;
  count: number;
}

export interface FlowGraph {
  blocks: Block[];
  transfers: Transfer[];
  /** How many blocks ran, but are among the cheapest and left out. */
  omitted: number;
}

function splitIntoBlocks(code: Code, instructions: Instruction[]): Block[] {
  const targets = new Set(instructions.flatMap(({ jumps }) => [...jumps.keys()]));
  const blocks: Block[] = [];
  let isOpen = false;
  for (const instruction of instructions) {
    if (!isOpen || targets.has(instruction.id))
      blocks.push({ instructions: [], cost: 0, executions: instruction.executions });
    const block = blocks[blocks.length - 1];
    block.instructions.push(instruction);
    block.cost += instruction.self + sum([...instruction.calls.values()].map(({ cost }) => cost));
    // A repeated string instruction counts once for each round, and a call may never return.
    if (instruction.executions > 0)
      block.executions = Math.min(block.executions, instruction.executions);
    isOpen = code.flow[instruction.id] === FLOW.next || code.flow[instruction.id] === FLOW.call;
  }
  return blocks;
}

function exits(code: Code, block: Block): [target: number, count: number][] {
  const last = block.instructions[block.instructions.length - 1];
  const taken = [...last.jumps]
    .filter(([target]) => target !== last.id || code.flow[last.id] !== FLOW.next)
    .map(([target, count]): [number, number] => [target, count ?? 0]);
  const flow = code.flow[last.id];
  if (flow === FLOW.jump || flow === FLOW.return || flow === FLOW.trap) return taken;
  const onward = Math.min(block.executions, last.executions) - sum(taken.map(([, count]) => count));
  return [...taken, [last.id + 1, onward]];
}

export function flowGraph(code: Code, listing: Listing): FlowGraph {
  const ran = splitIntoBlocks(code, listing.instructions).filter(
    ({ executions }) => executions > 0,
  );
  const kept = new Set([...ran].sort(costliestFirst).slice(0, BLOCK_LIMIT));
  const blocks = ran.filter((block) => kept.has(block));
  const byStart = new Map(blocks.map(({ instructions }, index) => [instructions[0].id, index]));
  const transfers = blocks.flatMap((block, from) =>
    exits(code, block).flatMap(([target, count]) => {
      const to = byStart.get(target);
      return to === undefined || count <= 0 ? [] : { from, to, count };
    }),
  );
  return { blocks, transfers, omitted: ran.length - blocks.length };
}
