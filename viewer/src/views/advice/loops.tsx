// The costliest loops, each with what its machine code shows.
import type { JSX } from "preact";
import type { Loop } from "../../data/findings";
import { Card } from "../../ui/card";
import { percent } from "../../ui/format";
import { PositionLink } from "../../ui/position";

function LoopNote({ loop }: { loop: Loop }): JSX.Element {
  return (
    <article class="loop-note">
      <span class="share">{percent(loop.share)}</span>
      <div>
        <h3>
          <PositionLink at={loop} />
          {loop.obstacles && <span class="hint">{loop.obstacles}</span>}
        </h3>
        <p>{loop.diagnosis}</p>
      </div>
    </article>
  );
}

export function HotLoops({ loops }: { loops: Loop[] }): JSX.Element | null {
  if (loops.length === 0) return null;
  return (
    <Card
      title="Hot loops"
      hint="From their machine code · shares are of the total, without calls and inner loops"
      isWide
    >
      {loops.map((loop) => (
        <LoopNote loop={loop} />
      ))}
    </Card>
  );
}
