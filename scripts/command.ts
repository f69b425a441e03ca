import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export type Environment = Record<string, string>;

/** An error whose message says all; it is shown without a stack trace. */
export class Failure extends Error {}

/** The entry of a table that the user named on the command line. */
export function choose<T>(table: Record<string, T>, name: string): T {
  if (Object.hasOwn(table, name)) return table[name] as T;
  throw new Failure(`"${name}" is not one of ${Object.keys(table).join(", ")}`);
}

/** Runs a program in the terminal, and throws unless it succeeds. */
export function run(program: string, args: string[], env: Environment = {}): void {
  const { error, status, signal } = spawnSync(program, args, {
    stdio: "inherit",
    env: { ...process.env, ...env },
  });
  if (error) throw new Failure(`cannot run ${program}: ${error.message}`);
  if (status !== 0) throw new Failure(`${basename(program)} ended with ${signal ?? status}`);
}

/** Runs a program of one of package.json's packages. */
export function runPackage(program: string, args: string[], env: Environment = {}): void {
  run(join(root, "node_modules/.bin", program), args, env);
}

/** What a program prints, or undefined where it is missing or fails. */
export function outputOf(
  program: string,
  args: string[],
  env: Environment = {},
): string | undefined {
  const result = spawnSync(program, args, {
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/** The path of the first of these programs that is on PATH. */
export function findOnPath(...programs: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return programs.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
