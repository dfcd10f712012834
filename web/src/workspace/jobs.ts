// Runs long work on the draft in a worker, so that it never holds up typing.
import { useEffect, useState } from "react";
import { type Definitions, parseJson, stringifyJson } from "ruling";
import type { Job, Reply, Tasks } from "./jobs.worker.ts";
import { useLoaded } from "./loaded.tsx";
import { afterPause } from "./pause.ts";

const idle: Worker[] = [];

/** The engine cannot be interrupted, so a job that is no longer wanted ends with its worker. */
function run(job: Job, signal: AbortSignal): Promise<unknown> {
  const worker = idle.pop() ?? new Worker(new URL("./jobs.worker.ts", import.meta.url), { type: "module" });
  const stop = () => worker.terminate();
  signal.addEventListener("abort", stop);
  return new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error("the checker could not be loaded; save any work, then reload"));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      signal.removeEventListener("abort", stop);
      idle.push(worker);
      if ("error" in data) reject(new Error(data.error));
      else resolve(parseJson(data.result));
    };
    worker.postMessage(job);
  });
}

export interface Outcome<Result> {
  result?: Result;
  error?: Error;
  /** The model for which the result was computed. */
  definitions?: Definitions;
  /** The result is of an earlier model or request, or there is none yet. */
  isStale: boolean;
}

/** Does the task a pause after each change of the model or the request. With no request it does nothing. */
export function useJob<Task extends keyof Tasks>(
  task: Task,
  wanted: Parameters<Tasks[Task]>[1] | undefined,
  pause = 0,
): Outcome<ReturnType<Tasks[Task]>> {
  const { definitions, options } = useLoaded();
  const request = wanted && stringifyJson(wanted);
  const [done, setDone] = useState<Omit<Outcome<never>, "isStale"> & { options?: object; request?: string }>({});
  useEffect(() => {
    if (!request) return;
    const controller = new AbortController();
    const start = () =>
      run({ task, definitions, options, request }, controller.signal).then(
        (result) => setDone({ definitions, options, request, result: result as never }),
        (error) => setDone({ definitions, options, request, error }),
      );
    const cancel = afterPause(pause, start);
    return () => {
      cancel();
      controller.abort();
    };
  }, [task, definitions, options, request, pause]);
  const isStale = done.definitions !== definitions || done.options !== options || done.request !== request;
  return { ...done, isStale };
}
