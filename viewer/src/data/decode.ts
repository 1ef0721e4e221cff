// Undoes src/formats/html/page.c: base64, around gzip, around a JSON text, a zero byte, and
// the columns of numbers that the JSON refers to.
import type { Page } from "./page";
import { type Column, NONE } from "./profile";

interface ColumnReference {
  columnAt: number;
  count: number;
  isWide: boolean;
  isDelta: boolean;
  /** If given, the numbers stand for these, and NONE for null. */
  texts?: string[];
}

/** Always gives doubles: this runs once, and is soonest compiled if it meets one kind of array. */
function readNumbers(bytes: Uint8Array, position: number, count: number, isDelta: boolean) {
  const numbers = new Float64Array(count);
  let previous = 0;
  for (let row = 0; row < count; row++) {
    // The lowest bit is the sign. Bit operators would cut the rest to 32 bits.
    let byte = bytes[position++];
    const sign = 1 - 2 * (byte & 1);
    let magnitude = (byte & 0x7f) >> 1;
    for (let scale = 64; byte >= 0x80; scale *= 128) {
      byte = bytes[position++];
      magnitude += (byte & 0x7f) * scale;
    }
    numbers[row] = previous + sign * magnitude;
    if (isDelta) previous = numbers[row];
  }
  return numbers;
}

function decodeColumn(bytes: Uint8Array, reference: ColumnReference): Column {
  const numbers = readNumbers(bytes, reference.columnAt, reference.count, reference.isDelta);
  return reference.isWide ? numbers : new Int32Array(numbers);
}

function decodeTexts(ids: Column, texts: string[]): (string | null)[] {
  const column = new Array<string | null>(ids.length);
  for (let row = 0; row < ids.length; row++)
    column[row] = ids[row] === NONE ? null : texts[ids[row]];
  return column;
}

/** A reviver would do the same, but slows JSON.parse down several times. */
function withColumns(value: unknown, bytes: Uint8Array): unknown {
  if (typeof value !== "object" || value === null) return value;
  if ("columnAt" in value) {
    const reference = value as ColumnReference;
    const column = decodeColumn(bytes, reference);
    return reference.texts ? decodeTexts(column, reference.texts) : column;
  }
  if (Array.isArray(value)) return value.map((item) => withColumns(item, bytes));
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, withColumns(member, bytes)]),
  );
}

export async function decodePage(base64: string): Promise<Page> {
  const text = atob(base64.trim());
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);

  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const jsonEnd = bytes.indexOf(0);
  const page: unknown = JSON.parse(new TextDecoder().decode(bytes.subarray(0, jsonEnd)));
  return withColumns(page, bytes.subarray(jsonEnd + 1)) as Page;
}
