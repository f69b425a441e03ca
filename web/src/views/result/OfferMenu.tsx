import { Ban, Box, Repeat } from "lucide-preact";
import type { OfferSubject } from "../../../../wasm/src/index.ts";
import type { PlacedOffers } from "../../core/scheduling.ts";
import { takeOffer } from "../../state/scheduling.ts";
import { Dropdown } from "../Dropdown.tsx";
import { Glyph } from "../Glyph.tsx";

/** The menu's button goes with the step, so the focus returns to where the choice began. */
export const focusAfter = () =>
  document.querySelector<HTMLElement>(".pane.after .cm-content")?.focus({ preventScroll: true });

export function OfferMenu({ subject, all }: { subject: OfferSubject; all: PlacedOffers }) {
  const { kind, name } = subject;
  const sorted = subject.offers.toSorted(
    (a, b) => Number(!a.lines.length) - Number(!b.lines.length),
  );
  return (
    <Dropdown icon={kind === "loop" ? Repeat : Box} label={`${kind} ${name}`}>
      {(close) => (
        <div class="offers">
          {!all.slot && (
            <p>
              No line can go right after this step, since one statement makes it and the next.
              Choose the last step of that statement.
            </p>
          )}
          {sorted.map((offer, index) => {
            const applies = all.slot !== null && !offer.refusal;
            const take = () => {
              close();
              focusAfter();
              takeOffer(all, offer);
            };
            return (
              <button
                key={index}
                type="button"
                class="dropdown-choice"
                aria-disabled={!applies}
                onClick={applies ? take : undefined}
              >
                {offer.refusal && <Glyph icon={Ban} size={12} />} <code>{offer.call}</code>
                {offer.about && ` of ${offer.about}`}{" "}
                <small>{offer.refusal ? `Refused: ${offer.refusal}.` : offer.summary}</small>
              </button>
            );
          })}
        </div>
      )}
    </Dropdown>
  );
}
