// What the inputs of any size for the limits of docs/limits.md and docs/running.md are made of.

export interface Input {
  module: string;
  passes?: string;
  flags?: string[];
}

export interface Limit {
  input(size: number): Input;
  /** Sizes on either side of the limit. */
  under: number;
  over: number;
  /** In the message for `over`. */
  refusal: string;
  /** Where `under` is taken on, but is made to stop early, the words that it stops with. */
  stop?: string;
  /** Where the input past the limit only gets a remark, and is otherwise left as it is. */
  severity?: "note" | "warning";
}

export const exactly = (most: number) => ({ under: most, over: most + 1 });
export const times = (count: number, make: (i: number) => string, separator = "\n") =>
  Array.from({ length: count }, (_, i) => make(i)).join(separator);
export const indented = (text: string) => text.replace(/^/gm, " ");
export const wrapped = (count: number, opening: string, inside: string, closing: string) =>
  opening.repeat(count) + inside + closing.repeat(count);
/** Blocks inside one another. */
export const stacked = (
  count: number,
  make: (i: number, inside: string) => string,
  innermost: string,
) =>
  Array.from({ length: count }).reduce<string>((text, _, i) => make(i, indented(text)), innermost);

export const VECTOR = 'R.Tensor((4,), "float32")';
export const SCALAR = 'R.Tensor((), "int32")';
export const main = (body: string, parameters = `x: ${VECTOR}`) =>
  `@R.function\ndef main(${parameters}):\n${indented(body)}\n`;
export const inDataflow = (body: string) =>
  `with R.dataflow():\n${indented(`${body}\nR.output(y)`)}\nreturn y`;
export const inClass = (...members: string[]) =>
  `@I.ir_module\nclass Module:\n${indented(members.join("\n"))}\n`;
export const relay = (body: string, definitions = "") =>
  `#[version = "0.0.5"]\n${definitions}\ndef @main(%x: bool) {\n${body}\n}\n`;

export const small = main(inDataflow("y = R.exp(x)"));

/** A kernel of these statements, which is called on a constant. */
export const withKernel = (statements: string, outputSize = 4) =>
  inClass(
    `@T.prim_func(private=True, s_tir=True)
def kernel(a: T.Buffer((4,), "int32"), b: T.Buffer((${outputSize},), "int32")):
${indented(statements)}`,
    main(
      inDataflow(`y = R.call_tir(Module.kernel, (R.const([1, 0, 3, 2]),),
  out_sinfo=R.Tensor((${outputSize},), "int32"))`),
    ),
  );

/** Most walks over a module come into one of these. */
export const MANY_PASSES = `LambdaLift; CanonicalizeBindings; EliminateCommonSubexpr; LegalizeOps
AnnotateTIROpPattern; FoldConstant; FuseOps; FuseTIR; DeadCodeElimination; ToNonDataflow
RemovePurityChecking; CallTIRRewrite; StaticPlanBlockMemory; LowerAllocTensor; KillAfterLastUse
LowerRuntimeBuiltin; ComputePrimValue; VMShapeLower`;
