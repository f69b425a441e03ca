// What Emscripten and embind generate. Structured data crosses as JSON text.

export interface BoundRun {
  summary(): string;
  text(state: number, showMeta: boolean, dialect: string): string;
  outputText(index: number, dialect: string): string;
  printErrors(): string;
  standIns(): string;
  spans(state: number, showMeta: boolean, dialect: string): string;
  check(options: string): string;
  graph(state: number, name: string): string;
  figures(state: number): string;
  offers(
    state: number,
    name: string,
    line: number,
    dialect: string,
    variable: string,
    taken: string,
  ): string;
  visitOrders(state: number, name: string): string;
  ruleTrace(step: number, name: string): string;
  reduce(condition: string, onProgress: (reduction: string) => boolean): string;
  delete(): void;
}

export interface Bindings {
  Run: new (
    moduleText: string,
    pipelineText: string,
    moduleName: string,
    definitions: string,
    invoke: (name: string, argument: string) => string,
  ) => BoundRun;
  listPasses(): string;
  listOperators(): string;
  maxInputBytes(): number;
  listPipeline(text: string): string;
  outline(
    text: Uint8Array,
    isAscii: boolean,
    isRelay: boolean,
    withMentions: boolean,
  ): { texts: string; functions: Uint32Array; types: Uint32Array; mentions: Uint32Array };
}

export default function instantiate(settings: {
  locateFile?: () => string;
  wasmBinary?: ArrayBuffer | Uint8Array;
  onAbort?: (reason: unknown) => void;
}): Promise<Bindings>;
