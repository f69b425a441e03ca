// A user's project: a folder outside the checkout, which holds the examples of docs/package.md.

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { root } from "../../scripts/command.ts";

export const project = realpathSync(mkdtempSync(join(tmpdir(), "relax-user-")));
afterAll(() => rmSync(project, { recursive: true }));

export const read = (name: string) => readFileSync(join(project, name), "utf8");
export const write = (name: string, text: string) => writeFileSync(join(project, name), text);

// An example is a block whose language is followed by a file's name.
const manual = readFileSync(join(root, "docs/package.md"), "utf8");
for (const [, name, text] of manual.matchAll(/^```\w+ (\S+)\n(.*?)^```$/gms)) write(name, text);

/** What every example prints a part of. */
export const lowered = "R.call_tir(cls.relu, (x,)";

/** Without what `npm test` tells its scripts about the checkout, but with the way to packages. */
const usersEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV$|VITEST)/.test(name),
  ),
);

/** Gives what the program printed, and throws all of its output unless it succeeds. */
export async function run(program: string, args: string[], env = {}, cwd = project) {
  const options = { cwd, env: { ...usersEnvironment, ...env }, maxBuffer: 2 ** 26 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    const { message, stdout } = error as Error & { stdout: string };
    throw new Error(`${message}${stdout}`);
  }
}
