// Processor time from Chromium's trace. Unlike the clock, it hardly depends on the machine's load.

import type { Page } from "puppeteer-core";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds: when it began and how long it took by the clock, and by its thread's own time. */
  ts: number;
  dur?: number;
  tdur?: number;
  args: { name?: string; data?: { message?: string } };
}

/** For each edit of `action`, the milliseconds of the tasks from its key press to its paint. */
export async function processorTimes(page: Page, action: () => Promise<unknown>) {
  await page.tracing.start({ categories: ["-*", "devtools.timeline", "toplevel"] });
  await action();
  const trace = JSON.parse(new TextDecoder().decode(await page.tracing.stop()));
  const events: TraceEvent[] = trace.traceEvents;
  const stamps = (message: string) =>
    events.filter(({ name, args }) => name === "TimeStamp" && args.data?.message === message);
  const paints = stamps("painted");
  return stamps("edited").map(({ pid, ts: start }, index) => {
    const timeOf = (thread: string) => {
      const ids = events
        .filter((own) => own.pid === pid && own.args.name === thread)
        .map(({ tid }) => tid);
      const tasks = events.filter(
        ({ name, tid, ts, dur = 0 }) =>
          name === "ThreadControllerImpl::RunTask" &&
          ids.includes(tid) &&
          ts + dur > start &&
          ts < (paints[index]?.ts ?? 0),
      );
      return tasks.reduce((total, { tdur = 0 }) => total + tdur, 0) / 1000;
    };
    return { page: timeOf("CrRendererMain"), worker: timeOf("DedicatedWorker thread") };
  });
}
