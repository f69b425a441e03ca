import { useEffect, useRef, useState } from "preact/hooks";
import type { Formula as FormulaToken } from "../lessons/markdown.ts";

/** Shows the TeX as written until it is set, and where it cannot be. */
export function Formula({ formula: { raw, tex, isDisplayed } }: { formula: FormulaToken }) {
  const target = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState<{ problem?: string }>();
  useEffect(() => {
    import("../lessons/formula.ts")
      .then(({ setFormula }) => target.current && setFormula(tex, target.current, isDisplayed))
      .then(
        () => setOutcome({}),
        (error: Error) => setOutcome({ problem: error.message.split("\n")[0] }),
      );
  }, [tex, isDisplayed]);
  return (
    <span class={`formula${isDisplayed ? " displayed" : ""}`}>
      <span ref={target} />
      {(!outcome || outcome.problem) && raw}
      {outcome?.problem && <small>{outcome.problem}</small>}
    </span>
  );
}
