import { ChevronDown, ChevronUp } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { bothSides, isChange, SIDES } from "../../diff/align.ts";
import { isRewrite } from "../../diff/rewrite.ts";
import { DiffView } from "../../editor/diff-view.ts";
import { wrapsLines } from "../../state/layout.ts";
import { placeOfPart, reading } from "../../state/lesson.ts";
import { lit, notes } from "../../state/lineage.ts";
import { type Result, store } from "../../state/store.ts";
import { IconButton } from "../IconButton.tsx";
import { Splitter, sizeStyle } from "../Splitter.tsx";
import { LineageBar } from "./LineageBar.tsx";
import { NotesButton } from "./NotesButton.tsx";
import { NotesDrawer } from "./NotesDrawer.tsx";
import { PaneHeader } from "./PaneHeader.tsx";
import { panes } from "./panes.ts";
import { ScheduleBar } from "./ScheduleBar.tsx";

const REGIONS = { before: "Before", after: "After" };

/** An edit of the module, and another way to display it, leave the reader's place alone. */
function isOtherSubject(earlier: Result, result: Result): boolean {
  const fields = ({ workNumber, choice, span, input, display }: Result) =>
    JSON.stringify([workNumber, choice, span, input.passes, display.only]);
  return fields(earlier) !== fields(result) || isRewrite(earlier.input.module, result.input.module);
}

function goToOpeningPlace(view: DiffView, { comparison }: Result) {
  const place = placeOfPart(comparison);
  if (place) view.showLine(place.side, place.line);
  else view.scrollToMainChange();
}

export function ComparisonPanes() {
  const scroller = useRef<HTMLDivElement>(null);
  const result = store.result.value;
  const options = [store.foldsUnchanged.value, store.foldsTypes.value, wrapsLines.value] as const;
  const look = useMemo(() => {
    const [foldsUnchanged, foldsTypes, wraps] = options;
    return { foldsUnchanged, foldsTypes, wraps };
  }, options);
  const isStale = store.failure.value !== null || store.report.value?.ok === false;
  const isUnchanged = !result?.comparison.rows.some(isChange);

  useLayoutEffect(() => {
    const shared = scroller.current as HTMLElement;
    const parts = bothSides((side) => {
      const pane = shared.querySelector(`.pane.${side}`) as HTMLElement;
      const [, editor, scrollBar] = pane.children as unknown as HTMLElement[];
      return { pane, editor: editor as HTMLElement, scrollBar: scrollBar as HTMLElement };
    });
    const created = new DiffView(shared, parts);
    panes.value = created;
    return () => {
      panes.value = null;
      created.destroy();
    };
  }, []);

  const shown = useRef<Result | null>(null);
  useLayoutEffect(() => {
    const view = panes.peek();
    if (!result || !view) return;
    if (view.hasMoved && shown.current && isOtherSubject(shown.current, result))
      view.hasMoved = false;
    shown.current = result;
    view.show(result.comparison, look);
    if (!view.hasMoved) goToOpeningPlace(view, result);
  }, [result, look, reading.value]);

  useLayoutEffect(
    () => panes.peek()?.marks.markNotes(notes.value, store.showsNotes.value),
    [notes.value, store.showsNotes.value],
  );

  useLayoutEffect(() => {
    panes.peek()?.marks.markLit(lit.value);
    const isReadersPlace = SIDES.some((side) => side === store.selectedIn.value);
    if (lit.value && !isReadersPlace) panes.peek()?.marks.showLit(lit.value);
  }, [lit.value]);

  const takeOver = () => panes.peek()?.stopScrolling();
  return (
    <>
      <div class="panes" style={{ "--before-width": sizeStyle("before") }}>
        <div
          class={`comparison${isStale ? " stale" : ""}`}
          aria-busy={store.busy.value}
          ref={scroller}
          onWheelCapture={takeOver}
          onPointerDownCapture={takeOver}
          onKeyDownCapture={takeOver}
        >
          {SIDES.map((side) => (
            <section key={side} class={`pane ${side}`} aria-label={REGIONS[side]}>
              <PaneHeader side={side}>
                {side === "before" ? (
                  <NotesButton />
                ) : (
                  <>
                    <IconButton
                      icon={ChevronUp}
                      label="Previous change"
                      unavailable={isUnchanged}
                      onClick={() => panes.peek()?.scrollToChange(-1)}
                    />
                    <IconButton
                      icon={ChevronDown}
                      label="Next change"
                      unavailable={isUnchanged}
                      onClick={() => panes.peek()?.scrollToChange(1)}
                    />
                  </>
                )}
              </PaneHeader>
              <div class="pane-code" hidden={!result} />
              <div class="scroll-bar" aria-hidden="true" tabIndex={-1}>
                <div />
              </div>
            </section>
          ))}
        </div>
        <Splitter size="before" label="Width of Before" range={[15, 85]} />
      </div>
      <ScheduleBar />
      <LineageBar />
      <NotesDrawer />
    </>
  );
}
