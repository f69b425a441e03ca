import { render } from "preact";
import { CoreClient } from "./core/client.ts";
import { followLinks } from "./state/link.ts";
import { followParameters } from "./state/parameters.ts";
import { followPresentationKeys } from "./state/presentation.ts";
import { keepResultCurrent } from "./state/runner.ts";
import { App } from "./views/App.tsx";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/passes.css";
import "./styles/result.css";
import "./styles/teaching.css";

followLinks();
followParameters();
followPresentationKeys();
keepResultCurrent(new CoreClient(() => new Worker(new URL("./core/worker.ts", import.meta.url))));
render(<App />, document.body);
