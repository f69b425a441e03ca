/** Undefined where the action throws, as it does when storage is full or forbidden. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
