/** How long after a key the page waits for the next one before it shows an error or starts a long run. */
export const TYPING_PAUSE_MILLISECONDS = 120;

/** Gives what is left of that pause. An edit by the mouse, such as moving a pass, waits for nothing. */
export function watchTyping(target: EventTarget): () => number {
  let latest = Number.NEGATIVE_INFINITY;
  const note = () => {
    latest = performance.now();
  };
  // Dictation and some input methods type without keys.
  for (const type of ["keydown", "beforeinput"]) {
    target.addEventListener(type, note, { capture: true });
  }
  return () => Math.max(0, latest + TYPING_PAUSE_MILLISECONDS - performance.now());
}
