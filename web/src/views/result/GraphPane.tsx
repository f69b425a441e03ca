import { Download, Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { statesOf } from "../../core/choice.ts";
import { isComparison } from "../../core/session.ts";
import type { Side } from "../../diff/align.ts";
import { standaloneSvg } from "../../graph/export.ts";
import { SIGNS } from "../../graph/labels.ts";
import type { Drawing, DrawnNode } from "../../graph/layout.ts";
import { Viewport } from "../../graph/viewport.ts";
import { isSelected } from "../../lineage/selection.ts";
import { download } from "../../state/files.ts";
import { shownMode } from "../../state/mode.ts";
import { type Result, selectOrigins, store } from "../../state/store.ts";
import { IconButton } from "../IconButton.tsx";
import { stateName } from "../wording.ts";
import { GraphShapes, nodeId } from "./GraphShapes.tsx";

const TITLES = { before: "Before", after: "After" };
const COMPARED = { before: "First", after: "Second" };
const ZOOM_STEP = 1.25;
const PAN_STEP = 60;

interface Props {
  side: Side;
  drawing: Drawing;
  result: Result;
  /** Asks for the collapsed stretch that holds this node. */
  onOpen: (node: number) => void;
}

export function GraphPane({ side, drawing, result, onOpen }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const svg = useRef<SVGSVGElement>(null);
  const viewport = useRef<Viewport | null>(null);
  const { nodes } = drawing;
  const selection = store.selection.value;
  const [cursorId, setCursorId] = useState(drawing.focus);
  const cursor = nodes.find(({ id }) => id === cursorId) ?? nodes[0];

  useLayoutEffect(() => {
    viewport.current ??= new Viewport(
      scroller.current as HTMLElement,
      svg.current as SVGSVGElement,
    );
    const focus = nodes.find(({ id }) => id >= drawing.focus);
    if (focus) viewport.current.open(focus.box);
    setCursorId(focus?.id ?? 0);
  }, [drawing, shownMode.value]);

  useLayoutEffect(() => {
    viewport.current?.reveal(
      nodes.filter(({ origins }) => isSelected(origins, selection)).map(({ box }) => box),
    );
  }, [selection]);

  const choose = (node: DrawnNode | undefined) => {
    if (node) setCursorId(node.id);
    if (node?.kind === "collapsed") onOpen(node.id);
    else selectOrigins(result, node?.origins ?? []);
  };
  const moveTo = (node: DrawnNode | undefined) => {
    if (!node) return;
    setCursorId(node.id);
    viewport.current?.reveal([node.box]);
  };
  const at = cursor ? nodes.indexOf(cursor) : 0;
  const zoomIn = () => viewport.current?.zoom(ZOOM_STEP);
  const zoomOut = () => viewport.current?.zoom(1 / ZOOM_STEP);
  const fit = () => viewport.current?.fit();
  const keys: Record<string, () => void> = {
    ArrowUp: () => moveTo(nodes[at - 1]),
    ArrowDown: () => moveTo(nodes[at + 1]),
    Home: () => moveTo(nodes[0]),
    End: () => moveTo(nodes.at(-1)),
    Enter: () => choose(cursor),
    " ": () => choose(cursor),
    Escape: () => choose(undefined),
    "Shift+ArrowUp": () => viewport.current?.pan(0, -PAN_STEP),
    "Shift+ArrowDown": () => viewport.current?.pan(0, PAN_STEP),
    "Shift+ArrowLeft": () => viewport.current?.pan(-PAN_STEP, 0),
    "Shift+ArrowRight": () => viewport.current?.pan(PAN_STEP, 0),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    "0": fit,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = (event.shiftKey && keys[`Shift+${event.key}`]) || keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  const onClick = ({ target }: MouseEvent) => {
    const clicked = (target as Element).closest(".node")?.id;
    if (!viewport.current?.hasDragged) choose(nodes.find((node) => nodeId(side, node) === clicked));
  };

  const isCompared = isComparison(result.input);
  const title = (isCompared ? COMPARED : TITLES)[side];
  const state = isCompared ? "" : `, ${stateName(result, statesOf(result)[side])}`;
  const save = () =>
    download(`${side}.svg`, standaloneSvg(svg.current as SVGSVGElement), "image/svg+xml");
  return (
    <section class={`view-column pane ${side}`} aria-label={title}>
      <header class="bar">
        <h2>{title}</h2>
        {drawing.changedNodes > 0 && (
          <span class="count" title="Nodes that differ">
            {SIGNS[side] + drawing.changedNodes}
          </span>
        )}
        <span class="caption">
          {cursor ? `${drawing.function}${state}` : "no such Relax function here"}
        </span>
        <IconButton
          icon={ZoomOut}
          label={`Zoom out ${side}`}
          unavailable={!cursor}
          onClick={zoomOut}
        />
        <IconButton
          icon={ZoomIn}
          label={`Zoom in ${side}`}
          unavailable={!cursor}
          onClick={zoomIn}
        />
        <IconButton icon={Maximize} label={`Fit ${side}`} unavailable={!cursor} onClick={fit} />
        <IconButton
          icon={Download}
          label={`Download ${side} as SVG`}
          unavailable={!cursor}
          onClick={save}
        />
      </header>
      <div
        class="graph"
        ref={scroller}
        role="listbox"
        aria-label={`Graph ${side}`}
        aria-multiselectable
        aria-activedescendant={cursor && nodeId(side, cursor)}
        tabIndex={0}
        hidden={!cursor}
        onKeyDown={onKeyDown}
        onClick={onClick}
      >
        <svg ref={svg} viewBox={`0 0 ${drawing.width} ${drawing.height}`} role="presentation">
          <GraphShapes side={side} drawing={drawing} selection={selection} cursor={cursor} />
        </svg>
      </div>
    </section>
  );
}
