// A drawing as a file that needs no style sheet, so that slides and editors show it alike.

const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray"];
const TYPE = ["font-family", "font-size", "font-weight", "text-anchor"];

export function standaloneSvg(shown: SVGSVGElement): string {
  const copy = shown.cloneNode(true) as SVGSVGElement;
  const { width, height } = shown.viewBox.baseVal;
  copy.setAttribute("width", `${width}`);
  copy.setAttribute("height", `${height}`);
  const painted = "rect, path, text";
  const copies = copy.querySelectorAll(painted);
  for (const [index, element] of shown.querySelectorAll(painted).entries()) {
    const style = getComputedStyle(element);
    for (const name of element.tagName === "text" ? [...PAINT, ...TYPE] : PAINT) {
      copies[index]?.setAttribute(name, style.getPropertyValue(name));
    }
  }
  // Tooltips hold whole names, with whatever characters those have.
  for (const element of copy.querySelectorAll('title, [aria-selected="false"] .ring'))
    element.remove();
  return `${new XMLSerializer().serializeToString(copy)}\n`;
}
