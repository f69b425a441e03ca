// How the work is looked at. Links, drafts and saved files hold this, so a field is never renamed
// or given a new meaning, and its default never changes.

import { DIALECTS, type Dialect } from "../../../wasm/src/types.ts";

/** The index of a step, or the whole run. */
export type StepChoice = number | "all";

const MODES = ["edit", "present"] as const;
export type Mode = (typeof MODES)[number];

export const RESULT_VIEWS = ["text", "graphs", "figures", "check", "reduce"] as const;
export type ResultView = (typeof RESULT_VIEWS)[number];

export interface View {
  step: StepChoice;
  /** How many steps, ending with that one, are shown as one change. */
  span: number;
  /** The one function to show, or "" for all. */
  only: string;
  /** Show the input as its source, where Before would be its printed form. */
  asWritten: boolean;
  hideTypes: boolean;
  hideUnchanged: boolean;
  /** Leave a line unmarked if its variables only got other numbers, or its function moved. */
  ignoreNumbers: boolean;
  fold: boolean;
  /** Show a chip in place of a type, or a run of parameters, that the change leaves alone. */
  foldTypes: boolean;
  /** With "auto", a short module's lines wrap and a long one's do not. */
  wrap: boolean | "auto";
  /** List the chosen step's notes, and open them at their lines. */
  notes: boolean;
  showMeta: boolean;
  /** The spelling that is printed, or "" for the input's. */
  dialect: Dialect | "";
  passesAs: "list" | "text";
  mode: Mode;
  /** The tab that is open beside the steps. */
  show: ResultView;
  /** The inputs of the check of values, as typed. */
  seed: string;
  sizes: string;
  values: string;
}

export const defaultView: View = {
  step: "all",
  span: 1,
  only: "",
  asWritten: false,
  hideTypes: false,
  hideUnchanged: false,
  ignoreNumbers: false,
  fold: true,
  foldTypes: true,
  wrap: "auto",
  notes: false,
  showMeta: false,
  dialect: "",
  passesAs: "list",
  mode: "edit",
  show: "text",
  seed: "",
  sizes: "",
  values: "",
};

const isBoolean = (value: unknown) => typeof value === "boolean";
const isString = (value: unknown) => typeof value === "string";

const accepts: Record<keyof View, (value: unknown) => boolean> = {
  step: (value) => value === "all" || (Number.isSafeInteger(value) && (value as number) >= 0),
  span: (value) => Number.isSafeInteger(value) && (value as number) >= 1,
  only: isString,
  asWritten: isBoolean,
  hideTypes: isBoolean,
  hideUnchanged: isBoolean,
  ignoreNumbers: isBoolean,
  fold: isBoolean,
  foldTypes: isBoolean,
  wrap: (value) => isBoolean(value) || value === "auto",
  notes: isBoolean,
  showMeta: isBoolean,
  dialect: (value) => value === "" || DIALECTS.includes(value as Dialect),
  passesAs: (value) => value === "list" || value === "text",
  mode: (value) => MODES.includes(value as Mode),
  show: (value) => RESULT_VIEWS.includes(value as ResultView),
  seed: isString,
  sizes: isString,
  values: isString,
};

export const viewFields = Object.keys(defaultView) as (keyof View)[];

/** A field that is missing or not understood, as from a later release, takes its default. */
export function readView(stored: unknown): View {
  const given: Record<string, unknown> = Object(stored);
  const understood = viewFields.filter((field) => accepts[field](given[field]));
  return {
    ...defaultView,
    ...Object.fromEntries(understood.map((field) => [field, given[field]])),
  };
}

/** Only what differs from the defaults, which is all that needs storing. */
export function writeView(view: View): Partial<View> {
  const changed = viewFields.filter((field) => view[field] !== defaultView[field]);
  return Object.fromEntries(changed.map((field) => [field, view[field]]));
}
