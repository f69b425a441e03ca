import {
  autoUpdate,
  computePosition,
  flip,
  offset,
  type Placement,
  shift,
  size,
} from "@floating-ui/dom";

const padding = 8;

/** Keeps a popover by its anchor and on the screen, until the result is called. */
export function floatBy(anchor: Element, panel: HTMLElement, placement: Placement): () => void {
  const fit = size({
    padding,
    apply: ({ availableHeight }) => panel.style.setProperty("--room", `${availableHeight}px`),
  });
  const middleware = [
    offset(4),
    flip({ padding, crossAxis: false, fallbackAxisSideDirection: "end" }),
    shift({ padding }),
    fit,
  ];
  return autoUpdate(anchor, panel, async () => {
    // Cut to the room that it had, it would seem to fit there however little that is.
    panel.style.removeProperty("--room");
    const { x, y } = await computePosition(anchor, panel, {
      strategy: "fixed",
      placement,
      middleware,
    });
    Object.assign(panel.style, { left: `${x}px`, top: `${y}px` });
  });
}
