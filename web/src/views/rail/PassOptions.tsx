// biome-ignore-all lint/a11y/useSemanticElements: a <select> cannot show summaries or be searched
// biome-ignore-all lint/a11y/useFocusableInteractive: the focus stays in the picker's search field
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the picker's search field takes the keys

import { useLayoutEffect, useRef } from "preact/hooks";
import type { PassInfo } from "../../../../wasm/src/types.ts";
import { argumentsFor } from "../../pipeline/query.ts";
import type { PassGroup } from "../../pipeline/search.ts";
import { isCompact } from "../../state/layout.ts";
import { floatBy } from "../float.ts";

interface Props {
  anchor: Element;
  groups: PassGroup[];
  query: string;
  active: PassInfo | undefined;
  onPick: (pass: PassInfo) => void;
}

export const optionId = (pass: PassInfo) => `pass-option-${pass.name}`;

function titleOf(pass: PassInfo, query: string) {
  const typed = argumentsFor(pass, query);
  return typed ? `${pass.name}(${typed})` : pass.name;
}

export function PassOptions({ anchor, groups, query, active, onPick }: Props) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.showPopover();
    return floatBy(
      anchor,
      list.current as HTMLElement,
      isCompact.peek() ? "bottom-start" : "right",
    );
  }, [anchor]);
  return (
    <div
      id="pass-options"
      class="dropdown pass-options"
      popover="manual"
      ref={list}
      role="listbox"
      aria-label="Available passes"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {groups.length === 0 && <p>No pass matches.</p>}
      {groups.map(({ name, passes }) => (
        <div key={name} role="group" aria-label={name}>
          <p aria-hidden="true">{name}</p>
          {passes.map((pass) => (
            <div
              key={pass.name}
              id={optionId(pass)}
              role="option"
              aria-selected={pass === active}
              onClick={() => onPick(pass)}
            >
              <code>{titleOf(pass, query)}</code>{" "}
              <span>
                {pass.summary}
                {pass.after.length > 0 && <i> Run after {pass.after.join(", ")}.</i>}
              </span>
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
