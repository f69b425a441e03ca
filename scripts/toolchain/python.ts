import { outputOf } from "../command.ts";
import { condaProgram } from "./conda.ts";

/** A CPython of 3.11 or later, to compare our interpreter with. */
export async function cpython(): Promise<string> {
  const isRecent = outputOf("python3", ["-c", "import sys; print(sys.version_info >= (3, 11))"]);
  return isRecent === "True" ? "python3" : condaProgram("python", "python3");
}
