// dist/relax-opt.mjs with links.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";
import { readFragment, writeFragment } from "../../wasm/src/link/fragment.ts";
import { MAX_INPUT_BYTES, writeWorkspaceFile } from "../../wasm/src/link/workspace.ts";
import { markupModule, script, smallModule } from "./modules.ts";

const program = fileURLToPath(new URL("../../dist/relax-opt.mjs", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "relax-opt-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const passes = "DeadCodeElimination()";
const work = { module: smallModule, passes, view: {}, release: "0.0.1" };
writeFileSync(join(cwd, "model.py"), markupModule);
writeFileSync(join(cwd, "work.relax.json"), writeWorkspaceFile(work));

function relaxOpt(args: string[], input = "") {
  const options = { cwd, input, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [program, ...args], options);
  return { status, stdout, stderr };
}

test("prints a link that runs as its file does", () => {
  const direct = relaxOpt(["model.py", "--passes", passes]);
  expect(direct).toMatchObject({ status: 0, stdout: expect.stringContaining("R.multiply") });
  const site = "https://site.example/play/";
  const link = relaxOpt(["model.py", "--passes", passes, "--link", "--site", site]).stdout.trim();
  expect(link.split("#")[0]).toBe(site);
  expect(readFragment(link.split("#")[1] ?? "")).toMatchObject({ module: markupModule, passes });
  expect(relaxOpt([link])).toEqual(direct);
  expect(relaxOpt(["work.relax.json"])).toEqual(direct);
  expect(relaxOpt([`#module=${encodeURIComponent(smallModule)}&passes=${passes}`])).toEqual(direct);
  expect(relaxOpt([link, "--passes", ""]).stdout).toContain("unused");
});

test("keeps the chosen module and dialect in a link", () => {
  const made = relaxOpt(["--link", "--module", "Other", "--dialect", "0.27"], script(""));
  expect(linked(made.stdout)).toMatchObject({ moduleName: "Other", view: { dialect: "0.27" } });
  const second = relaxOpt(["--link", "--module", "Model"], script("")).stdout.trim();
  expect(relaxOpt([second])).toMatchObject({
    stdout: expect.stringContaining("unused"),
    stderr: "",
  });
});

test("checks and reduces what a link holds", () => {
  const link = `#${writeFragment(work)}`;
  expect(relaxOpt([link, "--check", "--values", "x=1"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("1 of 1 steps compared"),
  });
  expect(relaxOpt([link, "--reduce", "--test", "grep -qs relu"])).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^# so far: .*\n[\s\S]*# bindings: 1, passes: 0/),
  });
});

test("links to an error too", () => {
  const made = relaxOpt(["--link", "--passes", "FuseOp"], smallModule);
  expect(made).toMatchObject({ status: 0, stderr: expect.stringContaining("passes:1:1: error") });
  expect(relaxOpt([made.stdout.trim()])).toEqual({ status: 1, stdout: "", stderr: made.stderr });
});

test("notes a result that differs from the sender's", () => {
  const { status, stderr } = relaxOpt([`#${writeFragment({ ...work, result: "00000000" })}`]);
  expect(status).toBe(0);
  expect(stderr).toContain("differs from the sender's: 0.0.1");
});

test.for<[string[], number, string]>([
  [[`#${writeFragment(work)?.slice(0, 50)}`], 1, "link:1:1: error: This link is cut short"],
  [["#passes=FuseOps"], 1, "no module"],
  [["--link", "absent.py"], 2, "cannot read absent.py"],
  [["--link", "--reduce"], 2, "reduce first"],
  [["--link", "--colour"], 2, "unknown option --colour\n"],
  [["model.py", "--site", "https://site.example/"], 2, "--site needs --link"],
  [["--link", "--site", "nowhere"], 2, "needs a URL"],
  [["absent.py"], 2, "cannot read absent.py"],
  [["model.py", "--passes", "--link"], 1, "passes:1:"],
])("refuses %j", ([args, status, message]) => {
  expect(relaxOpt(args)).toEqual({ status, stdout: "", stderr: expect.stringContaining(message) });
});

test("limits links as the core limits its input", async () => {
  expect((await loadCore()).maxInputBytes).toBe(MAX_INPUT_BYTES);
});

const linked = (stdout: string) => readFragment(stdout.trim().split("#")[1] ?? "");

test.for(["--dialect=0.1", "--run"])("records no result under %s", (flag) => {
  const work = linked(relaxOpt(["--link", flag], smallModule).stdout);
  expect(work.module).toBe(smallModule);
  expect(work).not.toHaveProperty("result");
});

test.for(["model.py", "--link model.py", `#module=${encodeURIComponent(smallModule)}`])(
  "ends quietly when its reader has left: %#",
  async (words) => {
    const child = spawn(process.execPath, [program, ...words.split(" ")], { cwd });
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    expect({ status, stderr }).toEqual({ status: 141, stderr: "" });
  },
);

test("fails where a link cannot be written", () => {
  const args = ["-c", '"$0" "$1" --link model.py 1< model.py', process.execPath, program];
  expect(spawnSync("sh", args, { cwd, encoding: "utf8" })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cannot write the result"),
  });
});

test("reads a pipe once", () => {
  const script = `"$0" "$1" --link <(cat model.py) --passes-file <(echo "$2")`;
  const args = ["-c", script, process.execPath, program, passes];
  const piped = spawnSync("bash", args, { cwd, encoding: "utf8" });
  const direct = relaxOpt(["--link", "model.py", "--passes", `${passes}\n`]);
  expect(linked(piped.stdout)).toEqual(linked(direct.stdout));
});
