// Undoes src/formats/html/page.c: base64, around gzip, around a JSON text, a zero byte, and
// the columns of numbers that the JSON refers to.
import type { Page } from "./page";
import type { Column } from "./profile";

interface ColumnReference {
  columnAt: number;
  count: number;
  isWide: boolean;
  isDelta: boolean;
}

function decodeColumn(bytes: Uint8Array, reference: ColumnReference): Column {
  const { count, isWide, isDelta } = reference;
  const column = isWide ? new Float64Array(count) : new Int32Array(count);
  let position = reference.columnAt;
  let previous = 0;
  for (let row = 0; row < count; row++) {
    // The lowest bit is the sign. Bit operators would cut the rest to 32 bits.
    let byte = bytes[position++];
    const isNegative = (byte & 1) === 1;
    let magnitude = (byte & 0x7f) >> 1;
    for (let scale = 64; byte >= 0x80; scale *= 128) {
      byte = bytes[position++];
      magnitude += (byte & 0x7f) * scale;
    }
    column[row] = previous + (isNegative ? -magnitude : magnitude);
    if (isDelta) previous = column[row];
  }
  return column;
}

/** A reviver would do the same, but slows JSON.parse down several times. */
function withColumns(value: unknown, bytes: Uint8Array): unknown {
  if (typeof value !== "object" || value === null) return value;
  if ("columnAt" in value) return decodeColumn(bytes, value as ColumnReference);
  if (Array.isArray(value)) return value.map((item) => withColumns(item, bytes));
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, withColumns(member, bytes)]),
  );
}

export async function decodePage(base64: string): Promise<Page> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);

  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const jsonEnd = bytes.indexOf(0);
  const page: unknown = JSON.parse(new TextDecoder().decode(bytes.subarray(0, jsonEnd)));
  return withColumns(page, bytes.subarray(jsonEnd + 1)) as Page;
}
