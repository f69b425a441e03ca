import { ArrowDown, ArrowUp, GripVertical, Lightbulb, SlidersHorizontal, X } from "lucide-preact";
import { type Call, withArgument, writeArguments, writeCall } from "../pipeline/call.ts";
import type { Entry } from "../pipeline/entries.ts";
import { later } from "../state/later.ts";
import { openLesson } from "../state/lesson.ts";
import { ArgumentField } from "./ArgumentField.tsx";
import { IconButton } from "./IconButton.tsx";

interface Props {
  entry: Entry;
  /** Null for a statement that is kept whole. */
  call: Call | null;
  hasError: boolean;
  /** The steps that it stands for, if it is a named pipeline. */
  stages: string[];
  isFirst: boolean;
  isLast: boolean;
  isOpen: boolean;
  onOpen: (isOpen: boolean) => void;
  onToggle: () => void;
  onRewrite: (code: string) => void;
  onMove: (step: number) => void;
  onRemove: () => void;
  onDrag: (isDragging: boolean) => void;
}

export const titleOf = (entry: Entry, call: Call | null) =>
  call?.pass.name ?? entry.code.replace(/\s*[(\n].*/s, "");

export function PassItem(props: Props) {
  const { entry, call, stages, isOpen } = props;
  const title = titleOf(entry, call);
  const written = call && writeArguments(call);
  const example = later.library.value?.examples.get(title);
  const summary =
    stages.length > 0 ? `${stages.length} steps: ${stages.join(", ")}` : call?.pass.summary;
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the arrow buttons do the same */}
      <div
        class="pass-item"
        draggable
        onDragStart={(event) => {
          event.dataTransfer?.setData("application/x-relax-pass", title);
          props.onDrag(true);
        }}
        onDragEnd={() => props.onDrag(false)}
      >
        <GripVertical size={14} class="grip" />
        <input
          type="checkbox"
          aria-label={`Run ${title}`}
          checked={entry.enabled}
          onChange={props.onToggle}
        />
        <code class={entry.enabled ? (props.hasError ? "has-error" : undefined) : "off"}>
          {call ? title : entry.code}
          {written && <span class="written">({written})</span>}
        </code>
        <span class="caption" title={summary}>
          {summary}
        </span>
        {call && call.pass.arguments.length > 0 && (
          <IconButton
            icon={SlidersHorizontal}
            label={`Arguments of ${title}`}
            expanded={isOpen}
            onClick={() => props.onOpen(!isOpen)}
          />
        )}
        {example && (
          <IconButton
            icon={Lightbulb}
            label={`Example of ${title}`}
            onClick={() => openLesson(example)}
          />
        )}
        <IconButton
          icon={ArrowUp}
          label={`Move ${title} up`}
          unavailable={props.isFirst}
          onClick={() => props.onMove(-1)}
        />
        <IconButton
          icon={ArrowDown}
          label={`Move ${title} down`}
          unavailable={props.isLast}
          onClick={() => props.onMove(1)}
        />
        <IconButton icon={X} label={`Remove ${title}`} onClick={props.onRemove} />
      </div>
      {call && isOpen && (
        <div class="arguments">
          {call.pass.arguments.map((argument) => (
            <ArgumentField
              key={argument.name}
              call={call}
              argument={argument}
              onChange={(value) => props.onRewrite(writeCall(withArgument(call, argument, value)))}
            />
          ))}
        </div>
      )}
    </>
  );
}
