// Makes modules of any size by repeating a layer, in each of the ways that a module can grow.

export const DIRECTIONS = ["functions", "tuple", "chain"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/**
 * A few bindings that make `y$` from `x$`, both of the type `TENSOR`. In every text, `$` stands
 * for the layer's number and `ROWS` for the tensors' first size.
 */
export interface Layer {
  body: string;
  /** Parameters that the layer adds to its function. */
  weights?: string;
  /** Global functions that the layer calls. */
  helpers?: string;
}

export interface RelaxLayer extends Layer {
  /** By default, two axes of float32. */
  tensor?: string;
  isOutsideDataflow?: boolean;
  /** A wide module then only makes a tuple, and is not given one. */
  takesInputsApart?: boolean;
  /** What stands first in the class, and first in each function. */
  classHeader?: string;
  functionHeader?: string;
  /** The function's value, by default `RESULT`, which stands for the last layer's or the tuple. */
  ending?: (direction: Direction) => string;
}

const numbers = (count: number) => Array.from({ length: count }, (_, i) => i);
const indented = (text: string) => text.replace(/^(?=.)/gm, " ");

/** Only in a chain must all layers have one size. Elsewhere each needs kernels of its own. */
function filledIn(text: string, i: number, direction: Direction, tensor: string): string {
  const isChained = direction === "chain";
  return text
    .replaceAll("TENSOR", tensor)
    .replaceAll("ROWS", String(isChained ? 4 : i + 2))
    .replace(/\bx\$/g, isChained && i > 0 ? `y${i - 1}` : `x${i}`)
    .replaceAll("$", String(i));
}

/** The numbers of the layers in each function. */
const grouped = (direction: Direction, count: number) =>
  direction === "functions" ? numbers(count).map((i) => [i]) : [numbers(count)];

const nameOf = (layers: number[]) => (layers[0] === 0 ? "main" : `f${layers[0]}`);

export function relaxModule(layer: RelaxLayer, direction: Direction, count: number): string {
  const { tensor = 'R.Tensor((ROWS, 4), "float32")', weights, helpers } = layer;
  const each = (layers: number[], text?: string) =>
    text ? layers.map((i) => filledIn(text, i, direction, tensor)) : [];

  const functions = grouped(direction, count).map((layers) => {
    const isWide = direction === "tuple";
    const readsTuple = isWide && !layer.takesInputsApart;
    const inputs = readsTuple
      ? [`inputs: R.Tuple(${each(layers, "TENSOR").join(", ")})`]
      : each(isWide ? layers : layers.slice(0, 1), "x$: TENSOR");
    const result = isWide ? `(${each(layers, "y$").join(", ")})` : `y${layers.at(-1)}`;
    const bindings = [
      ...each(layers, readsTuple ? `x$ = inputs[$]\n${layer.body}` : layer.body),
      `result = ${(layer.ending?.(direction) ?? "RESULT").replace("RESULT", result)}`,
    ].join("\n");
    const body = layer.isOutsideDataflow
      ? bindings
      : `with R.dataflow():\n${indented(`${bindings}\nR.output(result)`)}`;
    const parameters = [...inputs, ...each(layers, weights)].join(", ");
    return `@R.function\ndef ${nameOf(layers)}(${parameters}):
${indented(`${layer.functionHeader ?? ""}\n${body}\nreturn result`)}`;
  });
  const members = [layer.classHeader ?? "", ...each(numbers(count), helpers), ...functions];
  return `@I.ir_module\nclass Module:\n${indented(members.join("\n"))}\n`;
}

export function relayModule(layer: Layer, direction: Direction, count: number): string {
  const each = (layers: number[], text?: string) =>
    text ? layers.map((i) => filledIn(text, i, direction, "Tensor[(ROWS, 4), float32]")) : [];

  const functions = grouped(direction, count).map((layers) => {
    const isWide = direction === "tuple";
    const input = isWide
      ? `%inputs: (${each(layers, "TENSOR").join(", ")})`
      : each(layers.slice(0, 1), "%x$: TENSOR");
    const bindings = each(layers, isWide ? `let %x$ = %inputs.$;\n${layer.body}` : layer.body);
    const result = isWide ? `(${each(layers, "%y$").join(", ")})` : `%y${layers.at(-1)}`;
    return `def @${nameOf(layers)}(${input}) {\n${bindings.join("\n")}\n${result}\n}`;
  });
  return ['#[version = "0.0.5"]', ...each(numbers(count), layer.helpers), ...functions].join("\n");
}
