// Side by side, the panes scroll down in one element. Stacked, each scrolls itself and the other
// follows. Sideways, they always follow each other.

/** Keeps one scroll position of several elements equal. */
class Linked {
  /** Where each was last put, so that its scroll event is not taken for the reader's. */
  #placed = new Map<HTMLElement, number>();

  constructor(
    private axis: "scrollTop" | "scrollLeft",
    readonly elements: HTMLElement[],
    onScroll = () => {},
  ) {
    for (const element of elements) {
      element.addEventListener("scroll", () => {
        if ((this.#placed.get(element) ?? 0) === element[axis]) return;
        this.set(element[axis]);
        onScroll();
      });
    }
  }

  set(position: number) {
    for (const element of this.elements) {
      // Setting it, even to what it is, would end a flick.
      if (element[this.axis] !== position) element[this.axis] = position;
      this.#placed.set(element, element[this.axis]);
    }
  }
}

export interface PaneElements {
  pane: HTMLElement;
  code: HTMLElement;
  /** The code's own scroll bar is at the end of the module, so this one stays in sight for it. */
  scrollBar: HTMLElement;
}

export class Scrollers {
  #shared: Linked;
  #stacked: Linked;
  #current: Linked;

  constructor(shared: HTMLElement, panes: PaneElements[], onScroll: () => void) {
    this.#shared = new Linked("scrollTop", [shared], onScroll);
    this.#stacked = new Linked(
      "scrollTop",
      panes.map(({ pane }) => pane),
      onScroll,
    );
    this.#current = this.#shared;
    new Linked(
      "scrollLeft",
      panes.flatMap(({ code, scrollBar }) => [code, scrollBar]),
    );
  }

  /** The style sheet decides when the panes are stacked. */
  measure() {
    const isStacked = (pane: HTMLElement) => getComputedStyle(pane).overflowY !== "visible";
    this.#current = this.#stacked.elements.some(isStacked) ? this.#stacked : this.#shared;
  }

  get top() {
    return Math.max(...this.#current.elements.map(({ scrollTop }) => scrollTop));
  }

  set top(top: number) {
    this.#current.set(top);
  }

  get height() {
    return Math.max(...this.#current.elements.map(({ clientHeight }) => clientHeight));
  }
}
