import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

/** The inner size of the element that is given the reference; zero until it is laid out. */
export function useSize<Target extends HTMLElement = HTMLDivElement>(): [RefObject<Target>, Size] {
  const reference = useRef<Target>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = reference.current;
    if (!element) return undefined;
    const measure = (): void => {
      const { clientWidth: width, clientHeight: height } = element;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [reference, size];
}

export interface Scroller extends Size {
  reference: RefObject<HTMLDivElement>;
  onScroll: () => void;
  top: number;
  /** The rows in sight are those from `first` up to `end`. */
  first: number;
  end: number;
  reveal: (row: number, where?: "nearest" | "middle") => void;
}

/** For long lists of equal rows, of which only those in sight are drawn. */
export function useScroller(rowHeight: number, headerHeight = 0): Scroller {
  const [reference, size] = useSize();
  const [top, setTop] = useState(0);
  const onScroll = (): void => setTop(reference.current?.scrollTop ?? 0);

  function reveal(row: number, where = "nearest"): void {
    const element = reference.current;
    if (!element) return;
    const room = element.clientHeight - headerHeight - rowHeight;
    const rowTop = row * rowHeight;
    if (rowTop >= element.scrollTop && rowTop <= element.scrollTop + room) return;
    if (where === "middle") element.scrollTop = rowTop - room / 2;
    else element.scrollTop = rowTop < element.scrollTop ? rowTop : rowTop - room;
    onScroll();
  }

  const first = Math.max(0, Math.floor(top / rowHeight) - 4);
  const end = Math.ceil((top + size.height) / rowHeight) + 4;
  return { ...size, reference, onScroll, top, first, end, reveal };
}

/** Paints a canvas of `size` CSS pixels, sharply, whenever one of `inputs` changes. */
export function useCanvas(
  { width, height }: Size,
  paint: (context: CanvasRenderingContext2D) => void,
  inputs: unknown[],
): RefObject<HTMLCanvasElement> {
  const reference = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const canvas = reference.current;
    const context = canvas?.getContext("2d");
    if (!canvas || !context || width === 0) return;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    paint(context);
  }, [width, height, ...inputs]);
  return reference;
}
