// How the threads' elapsed time divides, as the summary after a run gives it.
import type { JSX } from "preact";
import { useSession } from "../../state/session";
import { type Palette, mix } from "../../theme/palette";
import { Card, Legend } from "../../ui/card";
import { percent } from "../../ui/format";

const LEAST_SHARE = 0.005;

/** In the order of `enum time_use`, and like the timeline's. */
function hues(palette: Palette): string[] {
  const grey = (strength: number): string => mix(palette.surface, palette.neutral, strength);
  const { work, mpi, openmp, series } = palette;
  return [work, mpi, openmp, series[1], series[3], grey(1), grey(0.7), grey(0.45), grey(0.25)];
}

export function TimeUses(): JSX.Element | null {
  const { page, palette, reading, whole } = useSession();
  const colours = hues(palette);
  const uses = page.run.timeUses
    .map((use, index) => ({ ...use, colour: colours[index] }))
    .filter(({ share }) => share > LEAST_SHARE);
  if (uses.length === 0) return null;
  return (
    <Card
      title="How the time divides"
      hint={`The threads’ elapsed time${reading === whole ? "" : ", whatever is in view"}`}
      isWide
    >
      <div class="body time-uses">
        <div class="stacked-bar">
          {uses.map(({ name, share, colour }) => (
            <i title={name} style={{ flex: share, background: colour }} />
          ))}
        </div>
        <Legend
          entries={uses.map(({ name, share, colour }) => [colour, `${name} ${percent(share)}`])}
        />
      </div>
    </Card>
  );
}
