// The rail's rows: a pipeline's entries, joined with the steps that they made. An entry may make
// none or many, and a step of a script or a dump has no entry.

import type { Place, StepGroup, WrittenArgument } from "../../../wasm/src/types.ts";
import type { Chosen } from "../core/choice.ts";
import type { BriefStep } from "../core/service.ts";
import { joinArguments, writeArguments } from "./call.ts";
import { allEntries, type Entry, type Listing } from "./entries.ts";

export interface Row {
  key: string;
  title: string;
  /** Its arguments, or "". */
  detail: string;
  /** "off" is in a comment, and "line" made no step. */
  status: BriefStep["status"] | "off" | "line";
  /** What choosing it shows. */
  chosen: (Chosen & { choice: number }) | null;
  call: Place | null;
  /** A group that failed may have changed the module first. */
  hasChanged: boolean;
  noteCount: number;
  hasWarning: boolean;
  tvmDiffers: boolean;
  /** Null for what is no group. */
  children: Row[] | null;
  /** What its controls edit, and that entry's place among its siblings. */
  entry: { own: Entry; index: number; siblings: Entry[] } | null;
}

export interface RailRun {
  steps: BriefStep[];
  groups: StepGroup[];
  /** Of the text that the steps' calls are in. */
  listing: Listing | null;
}

/** A step, or with `children`, a group of them. */
interface Node {
  name: string;
  arguments: WrittenArgument[];
  call: Place;
  first: number;
  last: number;
  children: Node[] | null;
  isPrimitive?: boolean;
  schedule?: string[];
}

function treeOf({ steps, groups }: RailRun): Node[] {
  const top: Node[] = [];
  const opened = new Map<number, Node>();
  /** The children of a group, which from now on reaches to `step`. */
  const inside = (index: number | null, step: number): Node[] => {
    const group = groups[index ?? -1];
    if (index === null || !group) return top;
    const siblings = inside(group.parent, step);
    const node = opened.get(index) ?? { ...group, first: step, last: step, children: [] };
    if (!opened.has(index)) siblings.push(node);
    opened.set(index, node);
    node.last = step;
    return node.children as Node[];
  };
  steps.forEach((step, index) => {
    inside(step.group, index).push({ ...step, first: index, last: index, children: null });
  });
  return top;
}

const STATUS_ORDER = ["failed", "changed", "unchanged", "skipped"] as const;

/** What some steps come to together. */
export function tally(steps: BriefStep[]) {
  return {
    status: STATUS_ORDER.find((status) => steps.some((step) => step.status === status)),
    hasChanged: steps.some(({ status }) => status === "changed"),
    noteCount: steps.reduce((total, { noteCount }) => total + noteCount, 0),
    hasWarning: steps.some(({ hasWarning }) => hasWarning),
    tvmDiffers: steps.some(({ tvmDiffers }) => tvmDiffers),
  };
}

const inBrackets = (text: string) => text && `(${text})`;

function wordsFor({ call, code, target }: Entry): Pick<Row, "title" | "detail"> {
  if (call) return { title: call.pass, detail: inBrackets(writeArguments(call)) };
  // A definition's first line may be only its decorator.
  const [opening = ""] = code.split("\n", 1);
  return { title: opening.includes(target) ? opening : target, detail: "" };
}

/** `j_0, j_1 = sch.split(j, [None, 4])` is `split`, and `(j, [None, 4]) → j_0, j_1`. */
function wordsForPrimitive(name: string, code: string): Pick<Row, "title" | "detail"> | null {
  const [, targets, method, given] = /^(?:([\w, ]+) = )?\w+\.(\w+)(\(.*)$/s.exec(code) ?? [];
  if (method !== name || !given) return null;
  return { title: name, detail: targets ? `${given} → ${targets}` : given };
}

class RowMaker {
  #bodies: Map<number, Listing | null>;
  #definitions: Map<string, Entry>;

  constructor(
    private run: RailRun,
    listing: Listing | null,
  ) {
    const earlier = run.listing ? allEntries(run.listing) : [];
    this.#bodies = new Map(earlier.map(({ id, body }) => [id, body]));
    const lists = (listing ? allEntries(listing) : []).filter(({ body, target }) => body && target);
    this.#definitions = new Map(lists.map((entry) => [entry.target, entry]));
  }

  plainRows(nodes: Node[], parent: string): Row[] {
    const met = new Map<string, number>();
    return nodes.map((node) => {
      met.set(node.name, (met.get(node.name) ?? 0) + 1);
      const key = `${parent}/${node.name} ${met.get(node.name)}`;
      const children = node.children && this.plainRows(node.children, key);
      return { key, ...this.#words(node), ...this.#outcome([node]), children, entry: null };
    });
  }

  /** `earlier` is what `listing` was when the steps were made. */
  entryRows(listing: Listing, earlier: Listing | null | undefined, nodes: Node[], parent: string) {
    const owners = nodes.map(({ call }) =>
      earlier?.entries.find(({ from, to }) => from <= call.from && call.from < to),
    );
    if (parent !== "" && owners.includes(undefined)) return this.plainRows(nodes, parent);
    return listing.entries.map((own, index): Row => {
      const key = `${parent}/${own.id}`;
      const made = own.isEnabled ? nodes.filter((_, at) => owners[at]?.id === own.id) : [];
      const [only] = made.length === 1 ? made : [];
      const outcome = this.#outcome(made);
      const primitive = only?.isPrimitive ? wordsForPrimitive(only.name, own.code) : null;
      return {
        key,
        ...(primitive ?? (only && !own.call && !own.target ? this.#words(only) : wordsFor(own))),
        ...outcome,
        status: own.isEnabled ? outcome.status : "off",
        children: this.#children(own, made, key),
        entry: { own, index, siblings: listing.entries },
      };
    });
  }

  /** A list that is defined in one line and run by its name in another stands where it runs. */
  #children(entry: Entry, made: Node[], key: string): Row[] | null {
    const [only] = made.length === 1 ? made : [];
    const inner = only?.children ?? made;
    if (entry.target && made.length === 0) return null;
    const holder = entry.body ? entry : only?.children && this.#definitions.get(entry.callee);
    if (holder?.body) return this.entryRows(holder.body, this.#bodies.get(holder.id), inner, key);
    return only?.children || made.length > 1 ? this.plainRows(inner, key) : null;
  }

  #words(node: Node) {
    const primitive = wordsForPrimitive(node.name, node.schedule?.at(-1) ?? "");
    if (primitive) return primitive;
    // TVM names a Sequential "sequential" unless it is told otherwise.
    return {
      title: node.name === "sequential" && node.children ? "Sequential" : node.name,
      detail: inBrackets(joinArguments(node.arguments)),
    };
  }

  #outcome(nodes: Node[]) {
    const [first, last] = [nodes[0]?.first ?? 0, nodes.at(-1)?.last ?? -1];
    const { status = "line" as const, ...notes } = tally(this.run.steps.slice(first, last + 1));
    const chosen = last < first ? null : { choice: last, span: last - first + 1 };
    return { status, ...notes, chosen, call: nodes[0]?.call ?? null };
  }
}

/** Without a `listing`, the rows are the steps alone. */
export function railRows(run: RailRun, listing: Listing | null): Row[] {
  const maker = new RowMaker(run, listing);
  const nodes = treeOf(run);
  return listing ? maker.entryRows(listing, run.listing, nodes, "") : maker.plainRows(nodes, "");
}
