import type { RequestListener } from "node:http";
import sirv from "sirv";

/** Answers requests with the files of a folder. No request can end the process. */
export function siteHandler(folder: string): RequestListener {
  const send = sirv(folder, { etag: true, maxAge: 0 });
  return (request, response) => {
    // sirv throws on some ranges and misreads others. A server may always send the whole file.
    request.headers.range = undefined;
    try {
      send(request, response);
    } catch {
      if (response.headersSent) response.destroy();
      else response.writeHead(400).end();
    }
  };
}
