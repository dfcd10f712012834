// Runs proofs in a worker, so that they never hold up typing.
import { parseJson, stringifyJson } from "ruling";
import type { Editing } from "../workspace/draft.tsx";
import type { Job, Reply, Tasks } from "./analysis.worker.ts";

const idle: Worker[] = [];

/** A proof cannot be interrupted, so a job that is no longer wanted ends with its worker. */
export function analyse<Task extends keyof Tasks>(
  { model, loadOptions, draft }: Pick<Editing, "model" | "loadOptions" | "draft">,
  task: Task,
  request: Parameters<Tasks[Task]>[1],
  signal: AbortSignal,
): Promise<ReturnType<Tasks[Task]>> {
  const worker = idle.pop() ?? new Worker(new URL("./analysis.worker.ts", import.meta.url), { type: "module" });
  const stop = () => worker.terminate();
  signal.addEventListener("abort", stop);
  return new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error("the checker could not be loaded; reload the page"));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      signal.removeEventListener("abort", stop);
      idle.push(worker);
      if ("error" in data) reject(new Error(data.error));
      else resolve(parseJson(data.result) as ReturnType<Tasks[Task]>);
    };
    const options = { ...loadOptions, diagnostics: draft.diagnostics };
    worker.postMessage({
      task,
      definitions: model.definitions,
      options,
      request: stringifyJson(request ?? null),
    } satisfies Job);
  });
}
