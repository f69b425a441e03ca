// Runs tests/package/, which installs the product outside the checkout as its users do.

import { pathToFileURL } from "node:url";
import { Failure, outputOf, root, runPackage } from "../command.ts";
import { chromium } from "../toolchain/chromium.ts";
import { cmake, nativeToolchain, ninja } from "../toolchain/cpp.ts";

const vitest = ["run", "--config", "tests/package/vitest.config.ts"];

/** Of what has been built. */
export async function checkPackage(): Promise<void> {
  runPackage("vitest", vitest, {
    CHROMIUM: await chromium(),
    CMAKE: await cmake(),
    CXX: (await nativeToolchain()).compiler,
    NINJA: await ninja(),
  });
}

/** Of the last commit, which npm clones and builds. */
export async function checkGitInstall(): Promise<void> {
  const commit = outputOf("git", ["rev-parse", "HEAD"]);
  if (!commit) throw new Failure("this folder is not a git repository with a commit");
  runPackage("vitest", [...vitest, "npm.test.ts"], {
    CHROMIUM: await chromium(),
    GIT_URL: `git+${pathToFileURL(root).href.replace(/\/$/, "")}#${commit}`,
  });
}
