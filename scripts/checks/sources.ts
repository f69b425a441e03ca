import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The C++ sources and headers under these folders. */
export function cppFiles(...folders: string[]): string[] {
  return folders
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)),
    )
    .filter((file) => /\.(cpp|h)$/.test(file))
    .sort();
}

/** What a file includes of the project: paths in quotes, and any that start with core/. */
export function projectIncludes(file: string): { path: string; line: number }[] {
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((text, index) => {
      const path = /^\s*#\s*include\s*(?:"|<(?=core\/))([^">]+)/.exec(text)?.[1];
      return path ? [{ path, line: index + 1 }] : [];
    });
}
