// The views besides Before and After, which the page fetches after its first result.

export { CheckView as check } from "./CheckView.tsx";
export { FiguresView as figures } from "./FiguresView.tsx";
export { GraphsView as graphs } from "./GraphsView.tsx";
export { ReduceView as reduce } from "./ReduceView.tsx";
