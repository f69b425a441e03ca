/** How long after a key the page waits for the next one before it runs the passes. */
export const TYPING_PAUSE_MILLISECONDS = 120;
