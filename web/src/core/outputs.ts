// What a script has shown and printed, as the page lists it.

import type { Run, ScriptOutput } from "../../../wasm/src/index.ts";
import type { Input } from "../../../wasm/src/link/workspace.ts";
import { countWhile } from "../diff/outlined.ts";

/** A loop may print without end, and each entry is an element of the page. */
const MOST_LISTED = 200;
const LONGEST_TEXT = 20_000;

/** It has a `text` too where it is a module or a function that no step has. */
export interface ListedOutput extends ScriptOutput {
  line: number;
}

export function listOutputs(run: Run, input: Input): ListedOutput[] {
  const outputs = run.script.outputs.slice(0, MOST_LISTED);
  if (outputs.length === 0) return [];
  const endsOf = (text: string) => [...text.matchAll(/\n/g)].map(({ index }) => index);
  const lineEnds = { module: endsOf(input.module), passes: endsOf(input.passes) };
  return outputs.map((output, index) => {
    const { source, from } = output.call;
    const ends = lineEnds[source];
    const text = (output.module === "" ? run.printOutput(index) : output.text).trimEnd();
    return {
      ...output,
      line: countWhile(ends.length, (at) => (ends[at] as number) < from) + 1,
      text: text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text,
    };
  });
}
