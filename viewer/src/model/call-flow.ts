// A counted profile's cost as a flow along its calls. src/analysis/calls/call_flow.h has the reason
// and the method; the limits here are the same.
import { type Direction, costliestFirst } from "./calls";
import { intern, sum } from "./numbers";
import type { Reading } from "./reading";

const FOLLOWED_LIMIT = 200;
const SWEEP_LIMIT = 100;
const LEAST_FOLLOWED_SHARE = 1e-3;
const SETTLED_CHANGE = 1e-3;

/** All calls between a function and another one. */
interface Link {
  fn: number;
  cost: number;
  mayLeadBack: boolean;
}

interface Station {
  links: Link[];
  through: number;
  arriving: number;
}

function linksOf(reading: Reading, fn: number, direction: Direction): Link[] {
  const { sitesByCallee, sitesByCaller, data } = reading.profile;
  const [grouping, farEnds] =
    direction === "up" ? [sitesByCallee, data.sites.caller] : [sitesByCaller, data.sites.callee];
  const links = new Map<number, Link>();
  for (const site of grouping.of(fn)) {
    const link = intern(links, farEnds[site], () => ({
      fn: farEnds[site],
      cost: 0,
      mayLeadBack: false,
    }));
    link.cost += reading.uncappedSiteCosts[site];
    link.mayLeadBack ||=
      reading.siteIsBound[site] === 1 ||
      (data.functions.isBound[fn] === 1 && data.functions.isBound[link.fn] === 1);
  }
  return [...links.values()].filter((link) => link.fn !== fn && link.cost > 0).sort(costliestFirst);
}

export class CallFlow {
  private readonly stations = new Map<number, Station>();

  /** `outlets` has, by function, what leaves the flow there. */
  constructor(
    private readonly reading: Reading,
    private readonly direction: Direction,
    private readonly outlets: Float64Array,
  ) {}

  /** The calls of `fn`, each with the part of its cost that never comes back to `path`. */
  weighCalls(fn: number, path: number[]): { fn: number; cost: number }[] {
    const kept = new Map(path.map((above) => [above, 0]));
    this.settle(this.follow(fn, kept), kept);
    return this.station(fn)
      .links.map((link) => {
        const { through, arriving } = this.station(link.fn);
        const passing = Math.min(1, through / arriving);
        return { fn: link.fn, cost: link.cost * passing * (kept.get(link.fn) ?? 1) };
      })
      .filter(({ cost }) => cost > 0);
  }

  private station(fn: number): Station {
    return intern(this.stations, fn, () => {
      const links = linksOf(this.reading, fn, this.direction);
      const inlets = linksOf(this.reading, fn, this.direction === "up" ? "down" : "up");
      return {
        links,
        through: this.outlets[fn] + sum(links.map(({ cost }) => cost)),
        arriving: sum(inlets.map(({ cost }) => cost)),
      };
    });
  }

  /** Finds the functions through which cost may come back, the farthest first. */
  private follow(start: number, kept: Map<number, number>): number[] {
    const followed = [start];
    for (const fn of followed) {
      const { links, through } = this.station(fn);
      const least = fn === start ? 0 : LEAST_FOLLOWED_SHARE * through;
      for (const link of links) {
        if (link.cost < least || followed.length > FOLLOWED_LIMIT) break;
        if (!link.mayLeadBack || kept.has(link.fn)) continue;
        kept.set(link.fn, 1);
        followed.push(link.fn);
      }
    }
    return followed.slice(1).reverse();
  }

  private settle(followed: number[], kept: Map<number, number>): void {
    const equations = followed.map((fn) => {
      const { links, through } = this.station(fn);
      const known = links.filter((link) => kept.has(link.fn));
      return { fn, known, through, unfollowed: through - sum(known.map(({ cost }) => cost)) };
    });
    for (let sweep = 0, hasSettled = false; sweep < SWEEP_LIMIT && !hasSettled; sweep++) {
      hasSettled = true;
      for (const { fn, known, through, unfollowed } of equations) {
        let cost = unfollowed;
        for (const link of known) cost += link.cost * (kept.get(link.fn) ?? 1);
        const part = through > 0 ? cost / through : 1;
        hasSettled &&= (kept.get(fn) ?? 1) - part <= SETTLED_CHANGE * part;
        kept.set(fn, part);
      }
    }
  }
}
