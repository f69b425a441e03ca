import { Failure, findOnPath } from "../command.ts";

export function firefox(): string {
  const path = process.env.FIREFOX || findOnPath("firefox", "firefox-esr");
  if (path) return path;
  throw new Failure("Firefox was not found; install it (on Debian, firefox-esr) or set FIREFOX");
}
