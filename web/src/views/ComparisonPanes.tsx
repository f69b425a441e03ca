import { Braces, ChevronDown, ChevronUp, FoldVertical } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isRewrite } from "../diff/rewrite.ts";
import { DiffView } from "../editor/diff-view.ts";
import { Scrollers } from "../editor/scrollers.ts";
import { placeOfPart, reading } from "../state/lesson.ts";
import { lit, remarks } from "../state/lineage.ts";
import { store } from "../state/store.ts";
import { IconButton } from "./IconButton.tsx";
import { LineageBar } from "./LineageBar.tsx";
import { PaneHeader } from "./PaneHeader.tsx";

export function ComparisonPanes() {
  const scroller = useRef<HTMLDivElement>(null);
  const before = useRef<HTMLDivElement>(null);
  const after = useRef<HTMLDivElement>(null);
  const view = useRef<DiffView | null>(null);
  const result = store.result.value;
  const foldsUnchanged = store.foldsUnchanged.value;
  // Ignoring renumbering changes the rows and leaves the texts alone.
  const rowKinds = useMemo(() => result?.comparison.rows.map(({ kind }) => kind).join(), [result]);
  const isStale = store.failure.value !== null || store.report.value?.ok === false;
  const isUnchanged = !result || result.comparison.before === result.comparison.after;

  useLayoutEffect(() => {
    const shared = scroller.current as HTMLElement;
    const panes = [...shared.querySelectorAll<HTMLElement>(".pane")];
    const created = new DiffView(new Scrollers(shared, panes), {
      before: before.current as HTMLElement,
      after: after.current as HTMLElement,
    });
    view.current = created;
    return () => created.destroy();
  }, []);

  // Once the reader has moved in the panes, edits to the module leave their place alone.
  const keepsPlace = useRef(false);
  const keepPlace = () => {
    keepsPlace.current = true;
    view.current?.stopScrolling();
  };
  useLayoutEffect(() => {
    keepsPlace.current = false;
  }, [
    result?.choice,
    result?.input.passes,
    foldsUnchanged,
    store.onlyFunction.value,
    reading.value,
  ]);

  function goToOpeningPlace() {
    const place = result && placeOfPart(result.comparison);
    if (place) view.current?.showLine(place.side, place.line);
    else view.current?.scrollToMainChange();
  }

  const shownModule = useRef("");
  useLayoutEffect(() => {
    const module = result?.input.module ?? "";
    if (isRewrite(shownModule.current, module)) keepsPlace.current = false;
    shownModule.current = module;
  }, [result?.input.module]);

  useLayoutEffect(() => {
    if (!result) return;
    view.current?.show(result.comparison, foldsUnchanged);
    if (!keepsPlace.current) goToOpeningPlace();
  }, [
    result?.comparison.before,
    result?.comparison.after,
    rowKinds,
    foldsUnchanged,
    reading.value,
  ]);

  useLayoutEffect(() => {
    const hasUnfolded = view.current?.mark(lit.value, remarks.value);
    if (hasUnfolded && !keepsPlace.current) goToOpeningPlace();
    const isReadersPlace =
      store.selectedIn.value === "before" || store.selectedIn.value === "after";
    if (!lit.value || isReadersPlace) return;
    keepsPlace.current = true;
    view.current?.showLit(lit.value);
  }, [lit.value, remarks.value, foldsUnchanged]);

  return (
    <>
      <div
        class={`comparison${isStale ? " stale" : ""}`}
        aria-busy={store.busy.value}
        ref={scroller}
        onWheelCapture={keepPlace}
        onPointerDownCapture={keepPlace}
        onKeyDownCapture={keepPlace}
      >
        <section class="pane before" aria-label="Before">
          <PaneHeader side="before" />
          <div ref={before} hidden={!result} />
        </section>
        <section class="pane after" aria-label="After">
          <PaneHeader side="after">
            <IconButton
              icon={ChevronUp}
              label="Previous change"
              unavailable={isUnchanged}
              onClick={() => view.current?.scrollToChange("previous")}
            />
            <IconButton
              icon={ChevronDown}
              label="Next change"
              unavailable={isUnchanged}
              onClick={() => view.current?.scrollToChange("next")}
            />
            <IconButton
              icon={FoldVertical}
              label="Fold unchanged lines"
              pressed={foldsUnchanged}
              onClick={() => {
                store.foldsUnchanged.value = !foldsUnchanged;
              }}
            />
            <IconButton
              icon={Braces}
              label="Print the values of constants"
              pressed={store.showMeta.value}
              onClick={() => {
                store.showMeta.value = !store.showMeta.value;
              }}
            />
          </PaneHeader>
          <div ref={after} hidden={!result} />
        </section>
      </div>
      <LineageBar onMove={(by) => view.current?.movePlace(by) ?? ""} />
    </>
  );
}
