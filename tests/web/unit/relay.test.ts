import { expect, test } from "vitest";
import { functionNames, onlyFunction, withoutRelayTypes } from "../../../web/src/diff/narrow.ts";
import { asPython } from "../../../web/src/share/python.ts";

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

test("writes Python that parses Relay from a string", () => {
  const passNames = ["InferType", "InlineCompilerFunctionsBoundTo"];
  const script = asPython(
    {
      module: 'def @f() { 1 } // """ \\',
      passes: 'InferType\nInlineCompilerFunctionsBoundTo(["f"])',
    },
    { language: "relay", passNames, showMeta: false, wasRead: true },
  );
  expect(script).toContain(
    'RELAY_TEXT = """#[version = "0.0.5"]\ndef @f() { 1 } // \\""" \\\\\n"""',
  );
  expect(script).toContain("def InlineCompilerFunctionsBoundTo(global_vars):");
  expect(script).toContain(`mod = relay.parse(RELAY_TEXT)
mod = relay.transform.InferType()(mod)
mod = InlineCompilerFunctionsBoundTo(["f"])(mod)
print(mod.astext(show_meta_data=False))`);
});
