// A pipeline's text as the entries of a list. It goes by the syntax alone.

import type { Diagnostic, Range } from "./types.ts";

export interface ListedArgument {
  /** Empty where it is given by position. */
  keyword: string;
  code: string;
  /** Its value, where that is a string or a list of nothing but strings. */
  literal: string | string[] | null;
}

/** A call of one of our passes that can be written back from these parts with nothing lost. */
export interface ListedCall {
  pass: string;
  /** With any prefix, such as `relax.transform.`. */
  writtenName: string;
  arguments: ListedArgument[];
}

/** A statement, or an item of a list of passes. */
export interface ListedEntry extends Range {
  /** At the left margin, and without the comment marks that switch it off. */
  code: string;
  isEnabled: boolean;
  /** The comments and blank lines before it. */
  above: string[];
  /** A comment at the end of its last line, or "". */
  remark: string;
  /** What it, or the value that it assigns, calls or names, without TVM's packages; or "". */
  callee: string;
  /** What it defines, or "". */
  target: string;
  /** A bare name that is no pass's. In a comment, it would be taken for prose. */
  isUnknownName: boolean;
  call: ListedCall | null;
  /** Of a `with`, or of the list of passes that it holds. Null where it is switched off. */
  body: PipelineListing | null;
}

export interface PipelineListing {
  entries: ListedEntry[];
  /** The comments after the last entry. */
  below: string[];
  /** Of a body: the code before and after the entries. A `with` has no tail. */
  head: string;
  tail: string;
}

/** It has one of the two. */
export interface ListingOutcome {
  listing?: PipelineListing;
  error?: Diagnostic;
}
