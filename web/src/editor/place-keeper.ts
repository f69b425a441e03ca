// The reader's place in the panes, and the way back to it once lines have moved.

import { holdsLine, type Section, type Side } from "../diff/align.ts";
import type { Scrollers } from "./scrollers.ts";

/** Scrolling brings lines into view whose real heights move the target, so it is followed until still. */
const STILL_FRAMES = 6;
const MAX_SETTLING_FRAMES = 120;

/** A line, counted from the start of its function so that it survives changes to the others. */
interface Place {
  side: Side;
  key: string;
  line: number;
  /** Pixels from the top of the view. */
  lead: number;
}

export interface PlaceHost {
  sectionsOf(side: Side): Section[];
  topOfLine(side: Side, line: number): number;
  /** Asks for a frame, in which `approach` is called. */
  heightsChanged(): void;
}

export class PlaceKeeper {
  #place?: Place;
  #approach?: { framesLeft: number; stillFrames: number };

  constructor(
    private host: PlaceHost,
    private scrollers: Scrollers,
  ) {}

  get isApproaching() {
    return this.#approach !== undefined;
  }

  set(side: Side, line: number, lead: number) {
    const section = this.host.sectionsOf(side).find((own) => holdsLine(own, line));
    this.#place = section && { side, key: section.key, line: line - section.from, lead };
  }

  limitLead(most: number) {
    if (this.#place) this.#place.lead = Math.min(this.#place.lead, most);
  }

  goTo(side: Side, line: number, lead: number) {
    this.set(side, line, lead);
    this.goBack();
    this.approach();
  }

  goBack() {
    this.#approach = { framesLeft: MAX_SETTLING_FRAMES, stillFrames: 0 };
    this.host.heightsChanged();
  }

  stop() {
    this.#approach = undefined;
  }

  approach() {
    const approach = this.#approach;
    const top = approach && this.#place && this.#topOf(this.#place);
    if (!approach || top === undefined) return this.stop();
    if (approach.framesLeft-- <= 0 || approach.stillFrames >= STILL_FRAMES) return this.stop();
    const previous = this.scrollers.top;
    this.scrollers.top = top;
    const isStill = Math.abs(this.scrollers.top - previous) < 1;
    approach.stillFrames = isStill ? approach.stillFrames + 1 : 0;
    this.host.heightsChanged();
  }

  /** Undefined where its function has gone. */
  #topOf({ side, key, line, lead }: Place) {
    const section = this.host.sectionsOf(side).find((own) => own.key === key);
    if (!section) return undefined;
    return this.host.topOfLine(side, Math.min(section.from + line, section.to - 1)) - lead;
  }
}
