// One pass and its arguments, as the form reads and writes them.

import type { ListedArgument, ListedCall } from "../../../wasm/src/listing.ts";
import type { PassArgument, PassInfo, WrittenArgument } from "../../../wasm/src/types.ts";

export type Value = Omit<ListedArgument, "keyword">;

export const writeArguments = (call: ListedCall) =>
  call.arguments.map(({ keyword, code }) => (keyword ? `${keyword}=${code}` : code)).join(", ");

export const writeCall = (call: ListedCall) => `${call.writtenName}(${writeArguments(call)})`;

/** As the core has written them. */
export const joinArguments = (given: WrittenArgument[]) =>
  given.map(({ name, value }) => (name ? `${name}=${value}` : value)).join(", ");

/** With the `typed` arguments, which the core splits later, or else an example for each required one. */
export const startingCall = (pass: PassInfo, typed = ""): ListedCall => ({
  pass: pass.name,
  writtenName: pass.name,
  arguments: typed
    ? [{ keyword: "", code: typed, literal: null }]
    : pass.arguments
        .filter((argument) => argument.default === null)
        .map(({ example }) => ({ keyword: "", code: example, literal: null })),
});

function indexOf(call: ListedCall, { name, position }: PassArgument): number {
  if (call.arguments[position]?.keyword === "") return position;
  return call.arguments.findIndex(({ keyword }) => keyword === name);
}

/** Undefined where the call leaves it to its default. */
export const givenValue = (call: ListedCall, argument: PassArgument): Value | undefined =>
  call.arguments[indexOf(call, argument)];

export function withArgument(call: ListedCall, argument: PassArgument, value: Value): ListedCall {
  const index = indexOf(call, argument);
  const keyword =
    call.arguments[index]?.keyword ?? (argument.type === "rules" ? "" : argument.name);
  const given = keyword && value.code === argument.default ? [] : [{ ...value, keyword }];
  const all =
    index < 0 ? [...call.arguments, ...given] : call.arguments.toSpliced(index, 1, ...given);
  return { ...call, arguments: all };
}
