import { render } from "preact";
import { CoreClient } from "./core/client.ts";
import { coreFiles, packed } from "./offline/parts.ts";
import { keepOffline } from "./offline/updates.ts";
import { keepResultCurrent } from "./state/runner.ts";
import { App } from "./views/App.tsx";
import { followHistory } from "./work/history.ts";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/passes.css";
import "./styles/result.css";
import "./styles/share.css";

followHistory(packed?.workspace ?? null);
keepResultCurrent(new CoreClient(coreFiles()));
render(<App />, document.body);
if (!packed) keepOffline();
