// Sets TeX as MathML. This is fetched when a lesson first shows a formula.

import { base64 } from "@scure/base";
import temml from "temml";
import font from "temml/dist/Temml.woff2?inline";
import styles from "temml/dist/Temml-Local.css?raw";

// The page's policy allows neither a new <style> nor a font's address, so both are made here.
const sheet = new CSSStyleSheet();
sheet.replaceSync(styles.replace(/@font-face\s*{[^}]*}/, ""));
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
const fontBytes = base64.decode(font.slice(font.indexOf(",") + 1));
document.fonts.add(new FontFace("Temml", Uint8Array.from(fontBytes)));

/** Builds nodes, and parses no HTML. Throws where the TeX is not understood. */
export function setFormula(tex: string, element: HTMLElement, displayMode: boolean) {
  temml.render(tex, element, { displayMode, throwOnError: true, maxSize: [20, 300] });
}
