import { expose, proxy } from "comlink";
import wasm from "../../../build/wasm/relax-core.wasm?url";
import { loadCore } from "../../../wasm/src/index.ts";
import { CoreService } from "./service.ts";

const connect = async () => proxy(new CoreService(await loadCore({ wasm })));
export type Connect = typeof connect;

expose(connect);
