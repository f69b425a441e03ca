import { join } from "node:path";
import { choose, findOnPath, run } from "../command.ts";
import { download, installOnce } from "./cache.ts";
import { versions } from "./versions.ts";

export const systemConda = findOnPath("micromamba", "mamba", "conda");

const condaPlatforms = {
  "linux-x64": "linux-64",
  "linux-arm64": "linux-aarch64",
  "darwin-x64": "osx-64",
  "darwin-arm64": "osx-arm64",
};

async function installMicromamba(): Promise<string> {
  const platform = choose(condaPlatforms, `${process.platform}-${process.arch}`);
  const releases = "https://github.com/mamba-org/micromamba-releases/releases/download";
  const url = `${releases}/${versions.micromamba}/micromamba-${platform}`;
  const folder = await installOnce("micromamba", versions.micromamba, "its releases", (folder) =>
    download(url, join(folder, "micromamba"), 0o755),
  );
  return join(folder, "micromamba");
}

type Package = keyof typeof versions;

/** The prefix that holds a package of conda-forge and its companions, at its pinned version. */
export function condaPackage(name: Package, ...companions: string[]): Promise<string> {
  const version = versions[name];
  return installOnce(name, version, "conda-forge", async (prefix) => {
    run(systemConda ?? (await installMicromamba()), [
      ...["create", "--yes", "--quiet", "--prefix", prefix],
      ...["--override-channels", "--channel", "conda-forge"],
      ...[name, ...companions].map((each) => `${each}=${version}`),
    ]);
  });
}

export async function condaProgram(name: Package, program: string): Promise<string> {
  return join(await condaPackage(name), "bin", program);
}
