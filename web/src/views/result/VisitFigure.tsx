import { useEffect, useState } from "preact/hooks";
import type { VisitOrder } from "../../../../wasm/src/index.ts";
import { statesOf } from "../../core/choice.ts";
import type { VisitPair } from "../../core/scheduling.ts";
import { cursorInPrimFunc } from "../../state/scheduling.ts";
import type { Result } from "../../state/store.ts";
import { askCore } from "../../state/worker.ts";

export const isReordered = ({ before, after }: VisitPair) =>
  before.columns !== after.columns || before.cells.join() !== after.cells.join();

/** Of the selected block, or else of one whose order the step changes. */
export function useVisitPair(result: Result | null, block?: string): VisitPair | undefined {
  const [found, setFound] = useState<{ result: Result; pairs: VisitPair[] }>();
  const changed = (result?.comparison.functions ?? [])
    .filter(({ isPrimFunc, status }) => isPrimFunc && status === "changed")
    .map(({ name }) => name);
  const wanted = cursorInPrimFunc.value?.function ?? result?.display.only;
  const name = changed.find((each) => each === wanted) ?? changed[0];
  useEffect(() => {
    if (!result || name === undefined) return;
    askCore((core) => core.visitPairs(result.input, statesOf(result), name)).then((pairs) =>
      setFound({ result, pairs: pairs ?? [] }),
    );
  }, [result, name]);
  const pairs = found?.result === result ? found.pairs : [];
  return pairs.find(({ after }) => after.block === block) ?? pairs.find(isReordered) ?? pairs[0];
}

const NAMED_CELLS = 6;

function VisitPath({ order, title }: { order: VisitOrder; title: string }) {
  const { rows, columns, cells, buffer } = order;
  const points = cells.map((cell) => ({ x: cell % columns, y: Math.floor(cell / columns) }));
  const strokes = { near: "", far: "" };
  points.slice(1).forEach((to, index) => {
    const from = points[index] ?? to;
    const isNear = Math.abs(to.x - from.x) + Math.abs(to.y - from.y) === 1;
    strokes[isNear ? "near" : "far"] += `M${from.x} ${from.y}L${to.x} ${to.y}`;
  });
  const first = points.slice(0, NAMED_CELLS).map(({ x, y }) => `${buffer}[${y}, ${x}]`);
  const side = Math.max(rows, columns);
  return (
    <svg
      role="img"
      aria-label={`${title}: ${first.join(", ")}${points.length > NAMED_CELLS ? ", and so on" : ""}`}
      viewBox={`-0.5 -0.5 ${columns} ${rows}`}
      style={{ "--columns": columns / side, "--rows": rows / side }}
    >
      {points.map(({ x, y }, index) => (
        <rect
          key={index}
          {...{ x: x - 0.5, y: y - 0.5, width: 1, height: 1 }}
          fill-opacity={0.04 + (0.5 * index) / points.length}
        />
      ))}
      <path class="far" d={strokes.far} />
      <path d={strokes.near} />
      {points[0] && <circle cx={points[0].x} cy={points[0].y} r={Math.max(0.2, side / 45)} />}
    </svg>
  );
}

export function VisitFigure({ pair }: { pair: VisitPair }) {
  const { block, buffer, isCorner, rows, columns } = pair.after;
  return (
    <figure class="visits">
      <div>
        <VisitPath order={pair.before} title="Before" />
        Before
      </div>
      <div>
        <VisitPath order={pair.after} title="After" />
        After
      </div>
      <figcaption>
        The order in which the block <code>{block}</code> first writes each element of{" "}
        <code>{buffer}</code>
        {isCorner && `, in its top left ${rows} × ${columns}`}.{" "}
        {!isReordered(pair) && "This step keeps it. "}
        The line starts at the dot, and is dotted where it jumps. Parallel loops are drawn as serial
        ones.
      </figcaption>
    </figure>
  );
}
