// Pan and zoom. The drawing is sized inside a scrolling box, so the wheel, touch and scroll bars
// are the browser's own.

import type { Box } from "./geometry.ts";

const [SMALLEST, LARGEST] = [0.03, 4];
/** A drawing never opens smaller: text is hard to read, or a node's ring too low for a finger. */
const READABLE = matchMedia("(pointer: coarse)").matches ? 44 / 36 : 0.75;
/** A press that moves less than this many pixels is a click. */
const DRAG_DISTANCE = 4;

export class Viewport {
  #scroller: HTMLElement;
  #svg: SVGSVGElement;
  #scale = 1;
  /** Whether the latest press panned, in which case its click means nothing. */
  hasDragged = false;

  constructor(scroller: HTMLElement, svg: SVGSVGElement) {
    this.#scroller = scroller;
    this.#svg = svg;
    scroller.addEventListener("pointerdown", (press) => this.#drag(press));
    scroller.addEventListener("wheel", (wheel) => this.#pinch(wheel), { passive: false });
  }

  /** Whole if that is readable, and otherwise as wide as the pane, at `focus`. */
  open(focus: Box) {
    const { width, height } = this.#svg.viewBox.baseVal;
    // Presenting enlarges the page's text, and a drawing follows it part of the way.
    const natural = Math.sqrt(Number.parseFloat(getComputedStyle(this.#scroller).fontSize) / 13);
    const whole = this.#scaleToFit(width, height);
    if (whole >= READABLE) return this.#resize(Math.min(whole, 1.25 * natural));
    this.#resize(Math.max(READABLE, Math.min(this.#scaleToFit(width, 0), natural)));
    this.#centre(focus);
  }

  fit() {
    const { width, height } = this.#svg.viewBox.baseVal;
    this.#resize(this.#scaleToFit(width, height));
  }

  pan(x: number, y: number) {
    this.#scroller.scrollBy(x, y);
  }

  /** The point under (x, y) of the window stays there; by default the middle does. */
  zoom(factor: number, x?: number, y?: number) {
    const frame = this.#scroller.getBoundingClientRect();
    const [fixedX, fixedY] = [x ?? frame.x + frame.width / 2, y ?? frame.y + frame.height / 2];
    const old = this.#svg.getBoundingClientRect();
    const oldScale = this.#scale;
    this.#resize(oldScale * factor);
    const now = this.#svg.getBoundingClientRect();
    const grown = this.#scale / oldScale;
    this.pan(now.x + (fixedX - old.x) * grown - fixedX, now.y + (fixedY - old.y) * grown - fixedY);
  }

  /** Moves to the first of the boxes, unless one of them is in view. */
  reveal(boxes: Box[]) {
    const { clientWidth, clientHeight } = this.#scroller;
    const isInView = (box: Box) => {
      const { x, y } = this.#offCentre(box);
      return Math.abs(x) < clientWidth / 2 - 20 && Math.abs(y) < clientHeight / 2 - 10;
    };
    if (boxes[0] && !boxes.some(isInView)) this.#centre(boxes[0]);
  }

  #centre(box: Box) {
    const { x, y } = this.#offCentre(box);
    this.pan(x, y);
  }

  #offCentre({ x, y, width, height }: Box) {
    const frame = this.#scroller.getBoundingClientRect();
    const drawn = this.#svg.getBoundingClientRect();
    return {
      x: drawn.x + (x + width / 2) * this.#scale - frame.x - this.#scroller.clientWidth / 2,
      y: drawn.y + (y + height / 2) * this.#scale - frame.y - this.#scroller.clientHeight / 2,
    };
  }

  #scaleToFit(width: number, height: number) {
    const scrollBar = 14;
    const { offsetWidth, offsetHeight } = this.#scroller;
    return Math.min((offsetWidth - scrollBar) / width, (offsetHeight - 2) / height);
  }

  #resize(scale: number) {
    this.#scale = Math.max(SMALLEST, Math.min(scale, LARGEST));
    const { width, height } = this.#svg.viewBox.baseVal;
    this.#svg.setAttribute("width", `${width * this.#scale}`);
    this.#svg.setAttribute("height", `${height * this.#scale}`);
  }

  /** A pinch on a trackpad arrives as the wheel with Ctrl. */
  #pinch(wheel: WheelEvent) {
    if (!wheel.ctrlKey && !wheel.metaKey) return;
    wheel.preventDefault();
    this.zoom(
      2 ** (-Math.max(-30, Math.min(wheel.deltaY, 30)) / 100),
      wheel.clientX,
      wheel.clientY,
    );
  }

  #drag(press: PointerEvent) {
    this.hasDragged = false;
    const isOnScrollBar =
      press.target === this.#scroller &&
      (press.offsetX >= this.#scroller.clientWidth || press.offsetY >= this.#scroller.clientHeight);
    if (press.pointerType !== "mouse" || press.button !== 0 || isOnScrollBar) return;
    const { scrollLeft, scrollTop } = this.#scroller;
    const released = new AbortController();
    const move = ({ clientX, clientY }: PointerEvent) => {
      const [x, y] = [clientX - press.clientX, clientY - press.clientY];
      this.hasDragged ||= Math.hypot(x, y) > DRAG_DISTANCE;
      if (this.hasDragged) this.#scroller.scrollTo(scrollLeft - x, scrollTop - y);
    };
    addEventListener("pointermove", move, { signal: released.signal });
    addEventListener("pointerup", () => released.abort(), { signal: released.signal });
  }
}
