import type { Range } from "../../../../wasm/src/types.ts";
import type { Side } from "../../diff/align.ts";
import type { Caption } from "../../graph/labels.ts";
import type { Drawing, DrawnNode } from "../../graph/layout.ts";
import { isSelected } from "../../lineage/selection.ts";

const CHANGES = { before: "Only before", after: "Only after" };

export const nodeId = (side: Side, { id }: DrawnNode) => `node-${side}-${id}`;

function describe({ label, name, type, listed, isChanged }: DrawnNode, side: Side): string {
  const lines = [
    name === "" || name === label ? label : `${name} = ${label}`,
    type,
    listed.length > 0 && `with ${listed.slice(0, 20).join(", ")}${listed.length > 20 ? ", …" : ""}`,
    isChanged && CHANGES[side],
  ];
  return lines.filter(Boolean).join("\n");
}

interface Props {
  side: Side;
  drawing: Drawing;
  selection: Range[] | null;
  cursor: DrawnNode | undefined;
}

/** From back to front, so that no edge runs through text. */
export function GraphShapes({ side, drawing, selection, cursor }: Props) {
  const { width, height, groups, edges, nodes } = drawing;
  const arrow = `arrow-${side}`;
  return (
    <>
      <marker
        id={arrow}
        viewBox="0 0 8 8"
        refX={8}
        refY={4}
        markerWidth={6}
        markerHeight={6}
        orient="auto"
      >
        <path class="arrow" d="M0 0L8 4L0 8z" />
      </marker>
      <rect class="paper" width={width} height={height} />
      {groups.map(({ id, kind, label, box }) => (
        <rect key={id} class={`box ${kind}`} {...box} rx={8}>
          <title>{`${label} (${kind})`}</title>
        </rect>
      ))}
      {edges.map((path, index) => (
        <path key={index} class="edge" d={path} marker-end={`url(#${arrow})`} />
      ))}
      {nodes.map(({ id, shape }) => shape.text && <CaptionText key={id} {...shape} look="shape" />)}
      {groups.map(({ id, kind, caption }) => (
        <CaptionText key={id} {...caption} look={`box-name ${kind}`} />
      ))}
      {nodes.map((node) => {
        const { kind, box, heading, detail, isChanged } = node;
        const isLit = isSelected(node.origins, selection);
        const middle = box.x + box.width / 2;
        const radius = kind === "call" ? 5 : 14;
        return (
          <g
            key={node.id}
            id={nodeId(side, node)}
            class={`node ${kind}${isChanged ? " changed" : ""}${node === cursor ? " cursor" : ""}`}
            role="option"
            aria-selected={isLit}
          >
            <title>{describe(node, side)}</title>
            <rect
              class="ring"
              x={box.x - 4}
              y={box.y - 4}
              width={box.width + 8}
              height={box.height + 8}
              rx={radius + 4}
            />
            <rect class="body" {...box} rx={radius} />
            <text class="heading" x={middle} y={box.y + 18.5}>
              {heading}
            </text>
            {detail && (
              <text class="detail" x={middle} y={box.y + 34}>
                {detail}
              </text>
            )}
          </g>
        );
      })}
    </>
  );
}

function CaptionText({ text, box, look }: Caption & { look: string }) {
  return (
    <g class={`graph-caption ${look}`}>
      <rect class="paper" {...box} rx={4} />
      <text x={box.x + box.width / 2} y={box.y + 11}>
        {text}
      </text>
    </g>
  );
}
