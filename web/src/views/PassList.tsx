import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Range } from "../../../wasm/src/types.ts";
import { readCall } from "../pipeline/call.ts";
import {
  moved,
  type Pipeline,
  removed,
  rewritten,
  toggled,
  writePipeline,
} from "../pipeline/entries.ts";
import { namedPipelines } from "../state/script.ts";
import { currentDiagnostics, editPipeline, editWithUndo, store } from "../state/store.ts";
import { PassItem, titleOf } from "./PassItem.tsx";

const controlsOf = (item?: Element | null) => [
  ...(item?.querySelectorAll<HTMLElement>("button, input") ?? []),
];

export function PassList({ pipeline }: { pipeline: Pipeline }) {
  const { entries } = pipeline;
  const list = useRef<HTMLOListElement>(null);
  const [opened, setOpened] = useState<number | null>(null);
  const [drag, setDrag] = useState<{ from: number; to: number } | null>(null);
  const errors = currentDiagnostics("passes")?.filter(({ severity }) => severity === "error") ?? [];

  // Items are known only by their place, so the focus has to be sent after the one that moved.
  const focusNext = useRef<{ item: number; control: number } | null>(null);
  const previousLength = useRef(entries.length);
  useLayoutEffect(() => {
    const items = list.current?.children;
    const focus = focusNext.current;
    if (focus) controlsOf(items?.[focus.item])[focus.control]?.focus();
    if (entries.length === previousLength.current + 1) {
      items?.[entries.length - 1]?.scrollIntoView({ block: "nearest" });
    }
    focusNext.current = null;
    previousLength.current = entries.length;
  });

  const move = (from: number, to: number) => {
    if (to < 0 || to >= entries.length || to === from) return;
    const controls: Element[] = controlsOf(list.current?.children[from]);
    focusNext.current = { item: to, control: controls.indexOf(document.activeElement as Element) };
    setOpened(opened === from ? to : null);
    editPipeline(moved(pipeline, from, to));
  };

  const remove = (index: number, title: string) => {
    focusNext.current = { item: Math.min(index, entries.length - 2), control: 0 };
    setOpened(null);
    editWithUndo({ passes: writePipeline(removed(pipeline, index)) }, `Removed ${title}.`);
  };

  const result = store.result.value;
  const stagesOf = (range?: Range) =>
    (result?.passes === store.input.value.passes && range ? result.steps : [])
      .filter(({ from }, index) => from === range?.from && namedPipelines.value[index])
      .map(({ name }) => name);

  if (entries.length === 0) return <p class="pass-list empty">No passes yet. Add one below.</p>;
  return (
    <ol class="pass-list" aria-label="Pipeline" ref={list}>
      {entries.map((entry, index) => {
        const call = readCall(entry.code, store.passes.value);
        const { range } = entry;
        return (
          <li
            key={index}
            class={drag?.to === index ? dropClass(drag.from, drag.to) : undefined}
            onKeyDown={(event) => {
              const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
              if (!event.altKey || !step) return;
              event.preventDefault();
              move(index, index + step);
            }}
            onDragOver={(event) => {
              if (!drag) return;
              event.preventDefault();
              if (drag.to !== index) setDrag({ from: drag.from, to: index });
            }}
            onDrop={(event) => {
              event.preventDefault();
              if (drag) move(drag.from, index);
            }}
          >
            <PassItem
              entry={entry}
              call={call}
              hasError={errors.some(({ from }) => range && range.from <= from && from < range.to)}
              stages={stagesOf(range)}
              isFirst={index === 0}
              isLast={index === entries.length - 1}
              isOpen={opened === index}
              onOpen={(isOpen) => setOpened(isOpen ? index : null)}
              onToggle={() => editPipeline(toggled(pipeline, index))}
              onRewrite={(code) => editPipeline(rewritten(pipeline, index, code))}
              onMove={(step) => move(index, index + step)}
              onRemove={() => remove(index, titleOf(entry, call))}
              onDrag={(isDragging) => setDrag(isDragging ? { from: index, to: index } : null)}
            />
          </li>
        );
      })}
    </ol>
  );
}

function dropClass(from: number, to: number) {
  if (from === to) return undefined;
  return to < from ? "drop-above" : "drop-below";
}
