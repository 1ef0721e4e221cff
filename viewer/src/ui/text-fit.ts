// Fits names into drawings, where CSS cannot cut them.
import { intern } from "../model/numbers";

export type Measure = (text: string) => number;

const measures = new Map<string, Measure>();

/** Measures with the font that `font` gives in CSS's shorthand. */
export function measurer(font: string): Measure {
  return intern(measures, font, (): Measure => {
    const context = document.createElement("canvas").getContext("2d");
    if (!context) throw new Error("no canvas");
    context.font = font;
    return (text) => context.measureText(text).width;
  });
}

export function cutToFit(text: string, width: number, measure: Measure): string {
  const full = measure(text);
  if (full <= width) return text;
  let length = Math.floor((text.length * width) / full);
  while (length > 1 && measure(`${text.slice(0, length)}…`) > width) length--;
  return length > 1 ? `${text.slice(0, length)}…` : "";
}

/** Drops a name's outer scopes before it cuts the part that tells functions apart. */
export function fitName(name: string, width: number, measure: Measure): string {
  let rest = name;
  while (rest.includes("::") && measure(rest) > width) rest = rest.slice(rest.indexOf("::") + 2);
  return cutToFit(rest, width, measure);
}
