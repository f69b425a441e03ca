import { LaterPart } from "../state/later.ts";

export const laterLibrary = new LaterPart(() => import("./open.ts"));
