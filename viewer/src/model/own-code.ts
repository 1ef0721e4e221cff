// A page in which all cost is charged to own code, by the rules of src/analysis/view/own_frames.h.
// Functions keep their ids, so that whatever is selected stays so.
import type { Page } from "../data/page";
import { type Column, NONE, type ProfileData } from "../data/profile";
import { intern } from "./numbers";
import type { Reading } from "./reading";

const OUTSIDE = "[outside own code]";

function columns<Name extends string>(lists: Record<Name, number[]>): Record<Name, Column> {
  const entries = Object.entries<number[]>(lists);
  return Object.fromEntries(entries.map(([name, list]) => [name, Int32Array.from(list)])) as Record<
    Name,
    Int32Array
  >;
}

/** The frames and sites of own code, while they are being found. */
class Draft {
  readonly frames: Record<"parent" | "place" | "site" | "callee", number[]>;
  readonly sites: Record<"caller" | "callee" | "file" | "line" | "isInlined", number[]>;
  private readonly siteIds = new Map<string, number>();

  constructor(private readonly places: ProfileData["places"]) {
    this.frames = { parent: [], place: [], site: [], callee: [] };
    this.sites = { caller: [], callee: [], file: [], line: [], isInlined: [] };
  }

  site(frame: number, callee: number, isInlined: number): number {
    const { places, sites } = this;
    const from = this.frames.place[frame];
    const [caller, file, line] = [places.fn[from], places.file[from], places.line[from]];
    const site = intern(this.siteIds, `${caller} ${file} ${line} ${callee}`, () => {
      sites.caller.push(caller);
      sites.callee.push(callee);
      sites.file.push(file);
      sites.line.push(line);
      return sites.isInlined.push(1) - 1;
    });
    sites.isInlined[site] &= isInlined;
    return site;
  }

  add(parent: number, place: number, callee: number): number {
    const { frames, places } = this;
    frames.site.push(
      parent === NONE ? NONE : this.site(parent, places.fn[place], places.isInlined[place]),
    );
    frames.place.push(place);
    frames.callee.push(callee);
    return frames.parent.push(parent) - 1;
  }
}

function withPlaceOutside({ places, functions }: ProfileData): ProfileData["places"] {
  const append = (column: Column, value: number): Column => Int32Array.from([...column, value]);
  return {
    fn: append(places.fn, functions.name.indexOf(OUTSIDE)),
    file: append(places.file, NONE),
    line: append(places.line, 0),
    instruction: append(places.instruction, NONE),
    isInlined: append(places.isInlined, 0),
  };
}

const [DETAIL_NONE, DETAIL_USUAL] = [1, 2];

/** Gives each frame's id in the draft. */
function draftFrames(
  draft: Draft,
  { frames, places, sites, functions, modules }: ProfileData,
): Int32Array {
  const outside = draft.add(NONE, places.fn.length, NONE);
  const ids = new Int32Array(frames.parent.length);
  const owners = ids.slice();
  const charges = new Map<number, number>();
  frames.parent.forEach((parent, frame) => {
    const fn = places.fn[frames.place[frame]];
    const owner = (owners[frame] = parent === NONE ? outside : owners[parent]);
    if (
      functions.isOwn[fn] ||
      (parent === NONE && functions.module[fn] !== NONE && modules[functions.module[fn]].isMarker)
    ) {
      ids[frame] = owners[frame] = draft.add(
        owner === outside ? NONE : owner,
        frames.place[frame],
        NONE,
      );
      return;
    }
    const entry = parent === NONE ? NONE : draft.frames.callee[ids[parent]];
    const least = owner === outside ? DETAIL_USUAL : DETAIL_NONE;
    const detailOf = (id: number) => Math.max(functions.detail[id], least);
    const namesCharge = detailOf(fn) > (entry === NONE ? DETAIL_NONE : detailOf(entry));
    const callee = sites.writtenCallee?.[frames.site[frame]] ?? fn;
    ids[frame] = namesCharge
      ? intern(charges, owner * functions.name.length + callee, () =>
          draft.add(draft.frames.parent[owner], draft.frames.place[owner], callee),
        )
      : ids[parent];
  });
  return ids;
}

/** Also gives what each frame became. */
function ownProfile(data: ProfileData): [ProfileData, Int32Array] {
  const places = withPlaceOutside(data);
  const draft = new Draft(places);
  const ids = draftFrames(draft, data);
  const calls: Record<"frame" | "site" | "isRecursive", number[]> = {
    frame: [],
    site: [],
    isRecursive: [],
  };
  const callIds = data.calls.frame.map((frame, call) => {
    const callee = data.sites.callee[data.calls.site[call]];
    if (!data.functions.isOwn[callee]) return NONE;
    calls.site.push(draft.site(ids[frame], callee, 0));
    calls.isRecursive.push(0);
    return calls.frame.push(ids[frame]) - 1;
  });
  const { item, lane, tally, values } = data.callCosts;
  const kept = (column: Column): Column => column.filter((_, row) => callIds[item[row]] !== NONE);
  const own: ProfileData = {
    ...data,
    hasCallCosts: false,
    functions: { ...data.functions, isBound: new Int32Array() },
    places,
    frames: columns(draft.frames),
    sites: columns(draft.sites),
    calls: columns(calls),
    selfCosts: { ...data.selfCosts, item: data.selfCosts.item.map((frame) => ids[frame]) },
    callCosts: {
      item: kept(item).map((call) => callIds[call]),
      lane: kept(lane),
      tally: kept(tally),
      values: values.map(() => null),
    },
  };
  return [own, ids];
}

export function ownPage(page: Page): Page {
  const [profile, ids] = ownProfile(page.profile);
  const { base, timeline, mpi, openmp } = page;
  return {
    ...page,
    profile,
    base: base && { ...base, profile: ownProfile(base.profile)[0], verdicts: base.ownVerdicts },
    mpi: mpi && { ...mpi, sites: mpi.ownSites ?? mpi.sites },
    openmp: openmp && { ...openmp, ...openmp.own },
    timeline: timeline && {
      ...timeline,
      slices: {
        ...timeline.slices,
        frame: timeline.slices.frame.map((frame) => ids[frame] ?? NONE),
      },
    },
  };
}

export interface Charge {
  callee: number;
  cost: number;
}

/** What these frames were charged for, the costliest first. */
export function chargesOf(reading: Reading, frames: Iterable<number>): Charge[] {
  const charges = new Map<number, Charge>();
  for (const frame of frames) {
    const callee = reading.profile.data.frames.callee?.[frame] ?? NONE;
    const cost = reading.frameSelf[frame];
    if (callee !== NONE && cost > 0)
      intern(charges, callee, () => ({ callee, cost: 0 })).cost += cost;
  }
  return [...charges.values()].sort((a, b) => b.cost - a.cost);
}
