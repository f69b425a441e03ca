import { StateEffect, StateField } from "@codemirror/state";

/** A state field that is replaced whole by its effect. */
export function slot<Value>(initial: Value) {
  const set = StateEffect.define<Value>();
  const field = StateField.define<Value>({
    create: () => initial,
    update: (value, { effects }) => effects.findLast((effect) => effect.is(set))?.value ?? value,
  });
  return { set, field };
}
