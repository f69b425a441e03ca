// A Relax module as a graph and as numbers.

import type { Range } from "./types.ts";

/** Tuples, their fields and other names for a value are not nodes: edges go through them. */
export interface GraphNode {
  kind: "input" | "constant" | "call" | "output";
  /** The operator, kernel or function; the name of an input. */
  label: string;
  /** Of its variable, or empty. */
  name: string;
  type: string;
  /** An index into `groups`. */
  group: number | null;
  origins: Range[];
}

/** A call of a fused or offloaded function is drawn as that function's body, in a box. */
export interface GraphGroup {
  kind: "fused" | "offloaded" | "branch" | "function";
  label: string;
  parent: number | null;
}

export interface Graph {
  /** The one that is drawn; empty, as the graph is, if the module has no such Relax function. */
  function: string;
  functions: string[];
  /** Each comes after those that it uses. */
  nodes: GraphNode[];
  /** Between indices into `nodes`, labelled with the shape. */
  edges: { from: number; to: number; label: string }[];
  groups: GraphGroup[];
}

export interface StoredTensor {
  name: string;
  type: string;
  /** Null where a size is symbolic. */
  bytes: number | null;
  /** The positions, among its function's bindings, where it is made and last used. */
  first: number;
  last: number;
  origins: Range[];
}

export interface Storage {
  function: string;
  name: string;
  bytes: number | null;
  tensors: StoredTensor[];
}

export interface Figures {
  /** That compute something. A fused or offloaded function is one. */
  calls: number;
  kernels: number;
  /** Of the tensors and storage that functions make and do not return. */
  intermediateBytes: number;
  /** Whether symbolic sizes left something out of the bytes. */
  hasUnknownSizes: boolean;
  /** Empty until memory is planned. */
  storages: Storage[];
}
