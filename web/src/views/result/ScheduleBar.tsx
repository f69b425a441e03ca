import { Grid3x3 } from "lucide-preact";
import { useState } from "preact/hooks";
import { isSmall } from "../../state/layout.ts";
import { soleStep } from "../../state/lineage.ts";
import { offers, schedulable } from "../../state/scheduling.ts";
import { Glyph } from "../Glyph.tsx";
import { OfferMenu } from "./OfferMenu.tsx";
import { RuleMenu } from "./RuleMenu.tsx";
import { isReordered, useVisitPair, VisitFigure } from "./VisitFigure.tsx";

/** Under the panes, where a step or the cursor has to do with a schedule. */
export function ScheduleBar() {
  const [result, step, offered] = [schedulable.value, soleStep.value, offers.value];
  const [wantsFigure, setWantsFigure] = useState<boolean | null>(null);
  const subjects = offered?.subjects ?? [];
  const rules = step?.rules ?? [];
  const block = subjects.find(({ kind }) => kind === "block")?.name;
  const pair = useVisitPair(step?.isPrimitive || rules.length > 0 ? result : null, block);
  if (!result || (subjects.length === 0 && rules.length === 0 && !pair)) return null;
  const showsFigure = pair !== undefined && (wantsFigure ?? (isReordered(pair) && !isSmall.value));
  return (
    <section class="schedule-bar" aria-label="Schedule">
      <div class="schedule-controls">
        <span>{subjects.length > 0 ? "Schedule" : "Select a loop or a block to schedule it."}</span>
        {offered?.subjects.map((subject, index) => (
          <OfferMenu key={index} subject={subject} all={offered} />
        ))}
        <span class="spacer" />
        {rules.length > 0 && <RuleMenu result={result} rules={rules} />}
        {pair && (
          <button
            type="button"
            class="text-button"
            aria-expanded={showsFigure}
            onClick={() => setWantsFigure(!showsFigure)}
          >
            <Glyph icon={Grid3x3} size={15} />
            <span>Order of visits</span>
          </button>
        )}
      </div>
      {showsFigure && <VisitFigure pair={pair} />}
    </section>
  );
}
