// `--link`, and a link or a workspace in place of a file. The core runs in a process of its own,
// so that its output can be fingerprinted, and so that a crash still gets its link.

import { spawnSync } from "node:child_process";
import { createReadStream, existsSync, statSync } from "node:fs";
import { parseArgs } from "node:util";
import {
  isWorkspace,
  type Link,
  readFragment,
  troubleWithLength,
  writeFragment,
} from "../src/link/fragment.ts";
import {
  describeDifference,
  FormatError,
  fingerprint,
  inputOf,
  MAX_INPUT_BYTES,
  readWorkspaceFile,
  release,
  WORKSPACE_SUFFIX,
} from "../src/link/workspace.ts";

const BAD_INPUT = 1;
const BAD_USAGE = 2;
/** As a shell reports a program that SIGPIPE has ended. */
const CLOSED_PIPE = 141;

class UsageError extends Error {}

const options = {
  link: { type: "boolean" },
  site: { type: "string" },
  passes: { type: "string", multiple: true },
  "passes-file": { type: "string", multiple: true },
  dialect: { type: "string" },
  module: { type: "string" },
  "show-meta": { type: "boolean" },
  "print-after-all": { type: "boolean" },
  "all-notes": { type: "boolean" },
  run: { type: "boolean" },
  entry: { type: "string" },
  seed: { type: "string" },
  sizes: { type: "string" },
  values: { type: "string", multiple: true },
  check: { type: "boolean" },
  reduce: { type: "boolean" },
  test: { type: "string" },
  time: { type: "boolean" },
  "list-passes": { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

/** These change what the core prints or whether it succeeds, and no result is recorded with them. */
const OUTSIDE_LINKS = [
  "dialect",
  "run",
  "entry",
  "seed",
  "sizes",
  "values",
  "check",
  "reduce",
  "test",
] as const;

/** Where `npm start` serves the page. */
const DEFAULT_SITE = "http://localhost:4173/";

const isLink = (word: string) => /^((https?|file):\/\/.*)?#/s.test(word) && !existsSync(word);
const holdsWork = (word: string) => isLink(word) || word.endsWith(WORKSPACE_SUFFIX);

/** Unlike a pipe or one of our own descriptors, which the core's process cannot read again. */
const isPlainFile = (path: string) =>
  path !== "-" && !path.startsWith("/dev/") && statSync(path).isFile();

export function concernsLinks(args: string[]): boolean {
  const { values, positionals } = parseArgs({ args, options, strict: false });
  return "link" in values || "site" in values || positionals.some(holdsWork);
}

/** Gives the exit code. */
export async function runWithLinks(args: string[]): Promise<number> {
  let name = "link";
  try {
    const command = parseCommand(args);
    if (command.values.help) return runCore(["--help"], "", "inherit").status;
    if (command.values["list-passes"]) return runCore(["--list-passes"], "", "inherit").status;
    if (!isLink(command.file)) name = command.file === "-" ? "<stdin>" : command.file;
    return await execute(command, name);
  } catch (error) {
    if (error instanceof FormatError) {
      console.error(`${name}:1:1: error: ${error.message}`);
      return BAD_INPUT;
    }
    if (!(error instanceof UsageError)) throw error;
    console.error(`relax-opt: ${error.message}\nRun relax-opt --help for its usage.`);
    return BAD_USAGE;
  }
}

function parseCommand(args: string[]) {
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "option" && !Object.hasOwn(options, token.name)) {
      throw new UsageError(`unknown option ${token.rawName}`);
    }
  }
  const { values, positionals } = asUsage(() =>
    parseArgs({ args, options, allowPositionals: true }),
  );
  const { passes = [], "passes-file": passesFiles = [], site = DEFAULT_SITE } = values;
  const [file = "-"] = positionals;
  if (positionals.length > 1) {
    throw new UsageError(`expected one module, but got ${positionals.length} files`);
  }
  if (passes.length + passesFiles.length > 1) {
    throw new UsageError("give the pipeline once, by --passes or by --passes-file");
  }
  if (file === "-" && passesFiles[0] === "-") {
    throw new UsageError("the module and the pipeline cannot both be standard input");
  }
  if (values.site !== undefined && !values.link) throw new UsageError("--site needs --link");
  if (values.reduce && values.link) {
    throw new UsageError("--link is of the input; reduce first, and then link to the result");
  }
  if (!URL.canParse(site)) throw new UsageError(`--site needs a URL, such as ${DEFAULT_SITE}`);
  return { values, file, site, passes: passes[0], passesFile: passesFiles[0] };
}

async function execute(command: ReturnType<typeof parseCommand>, name: string): Promise<number> {
  const { values, file, passesFile } = command;
  const work = await readWork(file);
  const { module } = work;
  if (module === undefined) throw new FormatError("This link holds passes, but no module.");
  const passes = passesFile ? await readText(passesFile) : (command.passes ?? work.passes);
  const input = inputOf({ ...work, module, passes });
  if (values.module !== undefined) input.moduleName = values.module;
  if (!values.link && (input.dump ?? input.secondModule ?? input.secondPasses) !== undefined) {
    const held = input.dump ? "a dump" : "a comparison";
    console.error(`${name}:1:1: note: This is the first part of ${held}; the page shows it all.`);
  }

  const outsideLink = OUTSIDE_LINKS.flatMap((flag) =>
    [values[flag] ?? []]
      .flat()
      .map((value) => (value === true ? `--${flag}` : `--${flag}=${value}`)),
  );
  // The core reads a plain file itself, so that its messages name the file.
  const args = [
    passesFile && isPlainFile(passesFile) ? `--passes-file=${passesFile}` : `--passes=${passes}`,
    ...outsideLink,
    ...(input.moduleName ? [`--module=${input.moduleName}`] : []),
    ...(values["print-after-all"] ? ["--print-after-all"] : []),
    ...(values["all-notes"] ? ["--all-notes"] : []),
    ...(values.time ? ["--time"] : []),
    ...(values["show-meta"] && !values.link ? ["--show-meta"] : []),
    ...["--", !holdsWork(file) && isPlainFile(file) ? file : "-"],
  ];
  const { status, output } = runCore(args, module, "pipe");
  const result = outsideLink.length > 0 ? undefined : fingerprint(status === 0 ? output : null);

  if (values.link) {
    const showMeta = values["show-meta"] ? { showMeta: true } : {};
    const dialect = values.dialect ? { dialect: values.dialect } : {};
    const view = { ...(isWorkspace(work) ? work.view : {}), ...showMeta, ...dialect };
    const fragment = writeFragment({ ...input, view, release, result });
    if (fragment === null) throw new FormatError("This is too long for a link; send the file.");
    const link = new URL(`#${fragment}`, command.site).href;
    const trouble = troubleWithLength(link);
    if (trouble) console.error(`${name}:1:1: note: The link is long. ${trouble}`);
    return writeResult(`${link}\n`, 0);
  }
  const isSameRun = passes === work.passes && !values["show-meta"] && !values.module;
  const difference = isSameRun && result && isWorkspace(work) && describeDifference(work, result);
  if (difference) console.error(`${name}:1:1: note: ${difference}`);
  return writeResult(output, status);
}

/** Gives `status`, unless the reader has left. */
async function writeResult(text: string, status: number): Promise<number> {
  if (text === "") return status;
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) => {
    process.stdout.on("error", resolve).write(text, resolve);
  });
  if (error?.code === "EPIPE") return CLOSED_PIPE;
  if (error) throw new UsageError(`cannot write the result: ${error.message}`);
  return status;
}

async function readWork(file: string): Promise<Link> {
  if (isLink(file)) return readFragment(file.slice(file.indexOf("#") + 1));
  const text = await readText(file);
  return holdsWork(file) ? readWorkspaceFile(text) : { module: text, passes: "" };
}

async function readText(path: string): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of path === "-" ? process.stdin : createReadStream(path)) {
      pieces.push(piece);
      size += piece.length;
      if (size > MAX_INPUT_BYTES) break;
    }
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${(error as Error).message}`);
  }
  if (size > MAX_INPUT_BYTES) {
    throw new FormatError(`The input is past the limit of ${MAX_INPUT_BYTES >> 20} MB.`);
  }
  return Buffer.concat(pieces).toString();
}

function runCore(args: string[], input: string, stdout: "pipe" | "inherit") {
  const child = asUsage(() =>
    spawnSync(process.execPath, [process.argv[1] as string, ...args], {
      input,
      stdio: ["pipe", stdout, "inherit"],
      encoding: "utf8",
      maxBuffer: Infinity,
    }),
  );
  if (!child.pid) throw new UsageError(`cannot run the passes: ${child.error?.message}`);
  return { status: child.status ?? BAD_INPUT, output: child.stdout };
}

/** Node refuses bad options, and arguments that no process can take, by throwing. */
function asUsage<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}
