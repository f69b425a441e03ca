// Side by side, the panes scroll in one element. Stacked, each scrolls itself and the other follows.

export class Scrollers {
  #shared: HTMLElement;
  #panes: HTMLElement[];
  /** Where each pane was last put, so that its scroll event is not taken for the reader's. */
  #placed = new Map<HTMLElement, number>();

  constructor(shared: HTMLElement, panes: HTMLElement[]) {
    this.#shared = shared;
    this.#panes = panes;
    for (const pane of panes) {
      pane.onscroll = () => {
        if (this.#placed.get(pane) === pane.scrollTop) return;
        this.#placed.delete(pane);
        for (const other of panes) if (other !== pane) this.#place(other, pane.scrollTop);
      };
    }
  }

  get top() {
    return Math.max(...this.#current().map(({ scrollTop }) => scrollTop));
  }

  set top(top: number) {
    for (const scroller of this.#current()) this.#place(scroller, top);
  }

  get height() {
    return this.#shared.clientHeight;
  }

  /** The style sheet decides when the panes are stacked. */
  #current() {
    const stacked = this.#panes.filter((pane) => getComputedStyle(pane).overflowY !== "visible");
    return stacked.length > 0 ? stacked : [this.#shared];
  }

  #place(scroller: HTMLElement, top: number) {
    scroller.scrollTop = top;
    this.#placed.set(scroller, scroller.scrollTop);
  }
}
