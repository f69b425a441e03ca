import { execFileSync } from "node:child_process";
import { lexer, marked } from "marked";
import { expect, test } from "vitest";
import { asCommand } from "../../../web/src/share/command.ts";
import { asMarkdown } from "../../../web/src/share/markdown.ts";
import { chainModule, markup, markupModule, smallModule } from "../modules.ts";

test("gives a shell the pipeline and the module as they are", () => {
  const passes = `# ${markup}\nNormalize()`;
  const command = asCommand({ module: markupModule, passes }, true) ?? "";
  const echo = `show() { printf '%s\\0' "$@"; cat; }\n${command.replace("relax-opt", "show")}`;
  const seen = execFileSync("sh", ["-c", echo], { encoding: "utf8" }).split("\0");
  expect(seen).toEqual(["--passes", passes, "--show-meta", markupModule]);
});

test("keeps the user's text inside Markdown's fences", () => {
  const passes = `\`\`\`\n${markup}`;
  const markdown = asMarkdown({
    link: "https://site.example/a)b/#v1.x",
    passes,
    errors: [passes],
    change: { subject: "Normalize", before: markupModule, after: smallModule },
  });
  const blocks = lexer(markdown).flatMap((token) => (token.type === "code" ? [token.text] : []));
  expect(blocks).toEqual([passes, passes, expect.stringContaining(`\n-# ${markup}\n`)]);
  expect(marked(markdown)).not.toMatch(/<img|<script|<!--/);
  expect(marked(markdown)).toContain('href="https://site.example/a)b/#v1.x"');
});

test("cuts a diff that an issue could not hold", () => {
  const change = { subject: "X", before: smallModule, after: chainModule(2000) };
  const markdown = asMarkdown({ link: null, passes: "", errors: [], change });
  expect(markdown.length).toBeLessThan(25_000);
  expect(markdown).toMatch(/```\n\nThe diff is cut here/);
});

test("pairs a function with its namesake in Markdown's diff", () => {
  const body = ["a", "b", "c", "d", "e"].map((name) => `        ${name} = x\n`).join("");
  const define = (name: string, text: string) => `    @R.function\n    def ${name}(x):\n${text}`;
  const before = `class Module:\n${define("main", `${body}        return e\n`)}`;
  const after = `class Module:\n${define("fused", body)}${define("main", `${body}        return d\n`)}`;
  const change = { subject: "X", before, after };
  const lines = asMarkdown({ link: null, passes: "", errors: [], change }).split("\n");
  expect(lines.filter((line) => /^@@|def |return/.test(line))).toEqual([
    "@@ -1,4 +1,11 @@",
    "+    def fused(x):",
    "     def main(x):",
    "@@ -6,4 +13,4 @@",
    "-        return e",
    "+        return d",
  ]);
});

test.for(["\x00", "\x03", "\r", "\x1b[201~", "\x7f", "\x9b"])("makes no command of %j", (key) => {
  expect(asCommand({ module: `# ${key}`, passes: "" }, false)).toBeNull();
  expect(asCommand({ module: "", passes: `# ${key}` }, false)).toBeNull();
  expect(asCommand({ module: "\t#\n", passes: "" }, false)).toContain("\t#\n");
});
