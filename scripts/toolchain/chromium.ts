import { existsSync, readFileSync } from "node:fs";
import playwright from "playwright-core/package.json" with { type: "json" };
import { Failure, findOnPath, outputOf, run, runPackage } from "../command.ts";
import { installOnce } from "./cache.ts";

function fromSystem(): string | undefined {
  return (
    findOnPath("chromium", "chromium-browser", "google-chrome") ??
    ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"].find(existsSync)
  );
}

function isRootOnDebian(): boolean {
  const release = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";
  return process.getuid?.() === 0 && /^ID=debian$/m.test(release);
}

/** A bare container lacks the libraries that Playwright's build needs; this package brings them. */
function fromDebian(): string {
  console.log("Installing Debian's chromium package with apt-get");
  run("apt-get", ["update", "-qq"]);
  run("apt-get", ["install", "-qq", "--no-install-recommends", "chromium"], {
    DEBIAN_FRONTEND: "noninteractive",
  });
  return "/usr/bin/chromium";
}

async function fromPlaywright(): Promise<string> {
  const folder = await installOnce(
    "playwright-chromium",
    playwright.version,
    "Playwright",
    (folder) =>
      runPackage("playwright-core", ["install", "--no-shell", "chromium"], {
        PLAYWRIGHT_BROWSERS_PATH: folder,
      }),
  );
  // In a process of its own, since Playwright reads the variable when it is loaded.
  const script = "require('playwright-core').chromium.executablePath()";
  const path = outputOf(process.execPath, ["-p", script], {
    PLAYWRIGHT_BROWSERS_PATH: folder,
  });
  if (!path) throw new Failure(`no browser in ${folder}; set CHROMIUM to the path of one`);
  return path;
}

export async function chromium(): Promise<string> {
  return (
    process.env.CHROMIUM || fromSystem() || (isRootOnDebian() ? fromDebian() : fromPlaywright())
  );
}
