import { fileURLToPath } from "node:url";
import { mergeConfig } from "vitest/config";
import web from "../web/vitest.config.ts";

export default mergeConfig(web, {
  test: { root: fileURLToPath(new URL(".", import.meta.url)) },
});
