import { execFileSync } from "node:child_process";
import { lexer, marked } from "marked";
import { expect, test } from "vitest";
import { asCommand } from "../../../web/src/share/command.ts";
import { asMarkdown } from "../../../web/src/share/markdown.ts";
import { chainModule, markup, markupModule, smallModule } from "../modules.ts";

const changeOf = (before: string, after: string) => {
  const whole = (text: string) => [{ key: "", from: 0, to: text.trimEnd().split("\n").length }];
  return { subject: "X", before, after, sections: { before: whole(before), after: whole(after) } };
};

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
    change: changeOf(markupModule, smallModule),
  });
  const blocks = lexer(markdown).flatMap((token) => (token.type === "code" ? [token.text] : []));
  expect(blocks).toEqual([passes, passes, expect.stringContaining(`\n-# ${markup}\n`)]);
  expect(marked(markdown)).not.toMatch(/<img|<script|<!--/);
  expect(marked(markdown)).toContain('href="https://site.example/a)b/#v1.x"');
});

test("cuts a diff that an issue could not hold", () => {
  const change = changeOf(smallModule, chainModule(2000));
  const markdown = asMarkdown({ link: null, passes: "", errors: [], change });
  expect(markdown.length).toBeLessThan(25_000);
  expect(markdown).toMatch(/```\n\nThe diff is cut here/);
});

test.for(["\x00", "\x03", "\r", "\x1b[201~", "\x7f", "\x9b"])("makes no command of %j", (key) => {
  expect(asCommand({ module: `# ${key}`, passes: "" }, false)).toBeNull();
  expect(asCommand({ module: "", passes: `# ${key}` }, false)).toBeNull();
  expect(asCommand({ module: "\t#\n", passes: "" }, false)).toContain("\t#\n");
});
