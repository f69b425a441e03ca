import { expect, test } from "vitest";
import { functionNames, onlyFunction, withoutRelayTypes } from "../../../web/src/diff/narrow.ts";

const last = `def @main(%x: (int32,) /* ty=(int32,) */, note="a -> b") -> int32 {
  let %g: fn () -> int32 /* ty=fn () -> int32 */ = @f;
  if (True /* ty=bool */) {
    @f() /* ty=int32 */
  } else {
    %g() /* ty=int32 */
  }
}
`;
const printed = `#[version = "0.0.5"]
def @f() -> int32 {
  1 /* ty=int32 */
}

${last}
/* For debugging purposes the metadata section has been omitted.
 */
`;

test("finds Relay's functions", () => {
  expect(functionNames(printed)).toEqual(["f", "main"]);
  expect(onlyFunction(printed, "main")).toBe(last);
});

test("hides Relay's types", () => {
  expect(withoutRelayTypes(last).split("\n").slice(0, 4)).toEqual([
    'def @main(%x, note="a -> b") {',
    "  let %g = @f;",
    "  if (True) {",
    "    @f()",
  ]);
});
