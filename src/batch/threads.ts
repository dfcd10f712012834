// Shares a batch's chunks between this thread and worker threads, once the batch is long enough to pay for them.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Piscina } from "piscina";
import type { Definitions, LoadOptions } from "../index.ts";
import type { Chunk } from "../rows/blocks.ts";
import type { ChunkResult, Job, Processor } from "./job.ts";

export interface WorkerSetup {
  definitions: Definitions;
  options: LoadOptions;
  job: Job;
}

export interface Threading {
  setup: WorkerSetup;
  /** How many threads to use, this one included, and from the start. By default that depends on the work. */
  threads?: number;
  /** How long the model took to load, which each worker must do again. */
  loadMilliseconds: number;
  progress(): number | undefined;
}

/** Each thread holds the model, and a heap of its own. */
const MAX_DEFAULT_THREADS = 4;
/** Enough that a worker has its next chunk while this thread is busy with one. */
const CHUNKS_A_WORKER = 4;
/** What a worker costs before it works at full speed: it imports and compiles the engine afresh. */
const START_MILLISECONDS = 400;
/** Until it has worked this long, this thread's own pace says more of V8's warming up than of the rows. */
const WARM_MILLISECONDS = 300;
/** Before that, the work is reckoned at the pace of the quickest models. */
const CHARACTERS_A_MILLISECOND = 30_000;

/** The results, in the order of the chunks. */
export async function* processChunks(
  chunks: AsyncIterable<Chunk>,
  processor: Processor,
  { setup, threads, loadMilliseconds, progress }: Threading,
): AsyncGenerator<ChunkResult> {
  const workers = (threads ?? Math.min(availableParallelism(), MAX_DEFAULT_THREADS)) - 1;
  const results: { done?: ChunkResult; coming?: Promise<ChunkResult> }[] = [];
  let pool: Piscina | undefined;
  let isReady = false;
  let [busy, characters, sent] = [0, 0, 0];
  const pays = () => {
    // A stream's length is unknown; one that has kept this thread busy so long is likely to go on.
    const share = progress() ?? 0.5;
    const done = busy > WARM_MILLISECONDS ? busy : characters / CHARACTERS_A_MILLISECOND;
    return (done / share) * (1 - share) > 2 * (START_MILLISECONDS + loadMilliseconds);
  };
  try {
    for await (const chunk of chunks) {
      if ("text" in chunk) characters += chunk.text.length;
      if (!pool && workers > 0 && (threads !== undefined || pays())) {
        pool = await startPool(workers, setup);
        const started = pool.run({ text: "", line: 1 }).then(() => {
          isReady = true;
        });
        // Where workers cannot start, as in a bundle that lacks their file, this thread does all, unless they were asked for.
        if (threads === undefined) started.catch(() => {});
        else await started;
      }
      if (isReady && sent < workers * CHUNKS_A_WORKER) {
        // A chunk that is too much for a worker's heap is done here, and so are all that follow.
        const coming = pool!.run(chunk).catch(() => {
          isReady = false;
          return processor.process(chunk);
        });
        const result: (typeof results)[number] = { coming };
        sent++;
        // A failure is thrown when the chunk's turn comes.
        coming.then(
          (done) => {
            result.done = done;
            sent--;
          },
          () => {},
        );
        results.push(result);
      } else {
        const start = performance.now();
        results.push({ done: processor.process(chunk) });
        busy += performance.now() - start;
      }
      while (results[0]?.done || results.length > (workers + 1) * CHUNKS_A_WORKER * 4) {
        const { done, coming } = results.shift()!;
        yield done ?? (await coming!);
      }
    }
    for (const { done, coming } of results) yield done ?? (await coming!);
  } finally {
    await pool?.destroy();
  }
}

async function startPool(workers: number, workerData: WorkerSetup): Promise<Piscina> {
  const { Piscina } = await import("piscina");
  const pool = new Piscina({
    filename: join(import.meta.dirname, "batch.worker.js"),
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: CHUNKS_A_WORKER,
    recordTiming: false,
    // V8 lets a heap with a high limit grow lazily. With these, a worker takes about half the memory.
    resourceLimits: { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1000 },
    workerData,
  });
  // Closing the pool rejects the chunks that would otherwise wait for a worker that is gone.
  return pool.on("error", () => void pool.destroy());
}
