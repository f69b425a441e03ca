// What the page asks of the worker. Every request carries its input, so a new worker can answer
// whatever the one it replaced could.

import type {
  Core,
  Dialect,
  OperatorInfo,
  PassInfo,
  Range,
  Run,
  RunSummary,
} from "../../../wasm/src/index.ts";
import { fingerprint, type Input, sameInput } from "../../../wasm/src/link/workspace.ts";
import { alignModules, type Row, type Side } from "../diff/align.ts";
import { alignIgnoringMoves } from "../diff/moves.ts";
import {
  functionNames,
  onlyFunction,
  withoutAnnotations,
  withoutRelayTypes,
} from "../diff/narrow.ts";
import { alignIgnoringNumbers } from "../diff/renumbering.ts";
import { briefly, placeRemarks } from "../lineage/remarks.ts";
import { nextChange, printedStatements, sourceStatements, type Trace } from "../lineage/trace.ts";
import { type RunRecord, recordOf } from "../share/python/record.ts";
import type { View } from "../state/view.ts";
import { isComparison, type Message, Session } from "./session.ts";

export { type Input, sameInput };

export interface Catalogue {
  passes: PassInfo[];
  operators: OperatorInfo[];
}

export type Display = Pick<View, "showMeta" | "dialect" | "only" | "hideTypes" | "asWritten"> &
  Partial<Pick<View, "ignoreNumbers">>;

export interface Comparison {
  /** As shown, which may leave out functions and types. */
  before: string;
  after: string;
  rows: Row[];
  /** With nothing left out, so that what is copied can be read back. */
  whole: Record<Side, string>;
  /** On either side. */
  functions: string[];
  isBeforeAsWritten: boolean;
  /** What could not be printed as asked. */
  problems: Message[];
}

export interface Summary extends RunSummary {
  /** Of the result, for comparing it with the one that a link's sender had. */
  fingerprint: string;
  /** From reading and from every step; of a comparison, from both runs. */
  messages: Message[];
  failedPass?: string;
  secondScript?: RunSummary["script"];
}

export interface RemarkedTrace extends Trace {
  /** By line of Before, which is the module that the pass saw. */
  remarks: Map<number, string[]>;
}

export class CoreService {
  #core: Core;
  #lastGood?: { input: Input; session: Session };
  #fingerprints = new WeakMap<Run, string>();

  constructor(core: Core) {
    this.#core = core;
  }

  catalogue(): Catalogue {
    const { passes, operators } = this.#core;
    return { passes, operators };
  }

  summarize(input: Input): Summary {
    const { run, first, messages, failedPass, secondScript } = this.#session(input);
    const { ok, language, dialect, script, diagnostics, groups } = run;
    const succeeded = ok && first.ok && first.steps.every(({ status }) => status !== "failed");
    const known = this.#fingerprints.get(run) ?? fingerprint(succeeded ? first.print().text : null);
    this.#fingerprints.set(run, known);
    const summary = {
      ok,
      language,
      dialect,
      script,
      diagnostics,
      groups,
      steps: run.steps.map(briefly),
    };
    return { ...summary, messages, failedPass, secondScript, fingerprint: known };
  }

  /** Of the module and the passes alone. Null where they cannot be read. */
  record(input: Input, dialect: Dialect | ""): RunRecord | null {
    const { run, first } = this.#session(input);
    return run.ok && first.ok ? recordOf(this.#core, first, dialect || first.dialect) : null;
  }

  compare(input: Input, beforeState: number, afterState: number, display: Display): Comparison {
    const { showMeta, only, hideTypes, asWritten } = display;
    const run = this.run(input);
    const isBeforeAsWritten = asWritten && beforeState === 0 && !isComparison(input);
    const dialect = display.dialect || undefined;
    const problems = new Map<string, Message>();
    const print = (state: number) => {
      const { text, error } = run.print(state, { showMeta, dialect });
      if (error) problems.set(error.message, error);
      return text;
    };
    const whole = {
      before: isBeforeAsWritten ? input.module : print(beforeState),
      after: print(afterState),
    };
    const narrow = (printed: string) => {
      const text = only === "" ? printed : onlyFunction(printed, only);
      if (!hideTypes) return text;
      return run.language === "relay" ? withoutRelayTypes(text) : withoutAnnotations(text);
    };
    // Narrowing relies on the printer's layout, which the source need not have.
    const before = isBeforeAsWritten ? whole.before : narrow(whole.before);
    const after = narrow(whole.after);
    const functions = [...new Set([whole.before, whole.after].flatMap(functionNames))].sort();
    return {
      before,
      after,
      rows: display.ignoreNumbers
        ? alignIgnoringMoves(before, after, alignIgnoringNumbers)
        : alignModules(before, after),
      whole,
      functions,
      isBeforeAsWritten,
      problems: [...problems.values()],
    };
  }

  /** The origins of the lines that `compare` gives for the same arguments. */
  trace(input: Input, states: Record<Side, number>, display: Display): RemarkedTrace {
    const { showMeta, only, asWritten } = display;
    const run = this.run(input);
    const dialect = display.dialect || undefined;
    const print = (state: number) => run.print(state, { showMeta, dialect, origins: true });
    const [before, after] = [print(states.before), print(states.after)];
    const first = states.before === 0 ? before : print(0);
    const source = sourceStatements(input.module, [first, before, after]);
    const isBeforeAsWritten = asWritten && states.before === 0 && !isComparison(input);
    const shown = isBeforeAsWritten ? source : printedStatements(before, only);
    const text = only === "" ? before.text : onlyFunction(before.text, only);
    // In a whole run, most remarks are about modules that neither pane holds.
    const step = states.after === states.before + 1 ? run.steps[states.before] : undefined;
    const remarks = placeRemarks(
      shown,
      (isBeforeAsWritten ? input.module : text).split("\n"),
      step?.diagnostics.filter(({ source }) => source === "module") ?? [],
    );
    return { source, before: shown, after: printedStatements(after, only), remarks };
  }

  nextChange(input: Input, firstStep: number, selection: Range[]): number | null {
    return nextChange(this.run(input), firstStep, selection);
  }

  /** Its states may be a dump's files, or the ends of two runs that are compared. */
  protected run(input: Input): Run {
    return this.#session(input).run;
  }

  #session(input: Input): Session {
    if (this.#lastGood && sameInput(this.#lastGood.input, input)) return this.#lastGood.session;
    const session = new Session(this.#core, input);
    if (session.run.ok) {
      this.#lastGood?.session.dispose();
      this.#lastGood = { input, session };
    } else {
      session.dispose();
    }
    return session;
  }
}
