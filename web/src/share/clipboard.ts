import { signal } from "@preact/signals";
import { tell } from "../state/store.ts";

/** What the clipboard did not take, which is shown for the user to copy. */
export const uncopied = signal<{ description: string; text: string } | null>(null);

/**
 * Call this before the click's handler first waits: Safari refuses a later write, but takes a
 * promise of the text. If that rejects, its message is told. Gives whether the text was copied.
 */
export async function copy(description: string, text: string | Promise<string>): Promise<boolean> {
  const [written, made] = await Promise.allSettled([write(text), text]);
  if (made.status === "rejected") tell(made.reason.message);
  else if (written.status === "rejected") uncopied.value = { description, text: made.value };
  else tell(`Copied ${description}.`);
  return made.status === "fulfilled" && written.status === "fulfilled";
}

/** Rejects too where there is no clipboard, as on a site without HTTPS. */
async function write(text: string | Promise<string>) {
  if (typeof text === "string") return navigator.clipboard.writeText(text);
  const blob = text.then((made) => new Blob([made], { type: "text/plain" }));
  // Nothing else waits for it where the next line throws.
  blob.catch(() => {});
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}
