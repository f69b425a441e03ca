import { useLayoutEffect, useState } from "preact/hooks";
import { statesOf } from "../../core/choice.ts";
import { SIDES } from "../../diff/align.ts";
import type { Place } from "../../graph/sketch.ts";
import { isSelected } from "../../lineage/selection.ts";
import { useAnswer } from "../../state/answer.ts";
import { type Result, store } from "../../state/store.ts";
import { GraphPane } from "./GraphPane.tsx";
import { ViewFrame } from "./ViewFrame.tsx";

export function GraphsView({ result }: { result: Result }) {
  const name = store.onlyFunction.value;
  const selection = store.selection.value;
  // Where the reader has gone in this result. Another one opens at the selection.
  const [move, setMove] = useState<{ place: Place; result: Result } | null>(null);
  const moved = move?.result === result ? move.place : null;
  const { value, problem, isBusy } = useAnswer(
    async (service) => {
      const place = moved ?? (selection && { origins: selection });
      return {
        drawings: await service.graphs(result.input, statesOf(result), name, place),
        shown: result,
      };
    },
    [result.input, result.choice, result.span, name, moved],
  );

  useLayoutEffect(() => {
    const drawings = Object.values(value?.drawings ?? {});
    const isDrawn = drawings.some(({ nodes }) =>
      nodes.some(({ origins }) => isSelected(origins, selection)),
    );
    const mayBeCollapsed = drawings.some(({ isWhole }) => !isWhole);
    if (selection && !isDrawn && mayBeCollapsed) setMove({ place: { origins: selection }, result });
  }, [selection]);

  return (
    <ViewFrame name="Graphs" isBusy={isBusy} problem={problem}>
      {value
        ? SIDES.map((side) => (
            <GraphPane
              key={side}
              side={side}
              drawing={value.drawings[side]}
              result={value.shown}
              onOpen={(node) => setMove({ place: { side, node }, result })}
            />
          ))
        : isBusy && <p class="view-note">Drawing…</p>}
    </ViewFrame>
  );
}
