// Runs a batch whose model has agent decisions: a few rows at a time, each question asked once, under a cap.
import type { Agent } from "../agents/agent.ts";
import { sharedAgent } from "../agents/shared.ts";
import type { AgentTally, Evaluation, Model } from "../index.ts";
import type { Chunk } from "../rows/blocks.ts";
import type { ChunkResult, Processor } from "./job.ts";

export interface AskingOptions {
  /** Answers the model's agent decisions. With none, each question fails by its own policy. */
  agent?: Agent;
  /** The most calls at a time. The default is 8. */
  concurrency?: number;
  /** The most calls in all, retries included. Later questions fail by their own policy. */
  maxCalls?: number;
  signal?: AbortSignal;
}

export async function* askChunks(
  chunks: AsyncIterable<Chunk>,
  processor: Processor,
  run: AskingOptions & { model: Model; tally: AgentTally; onRows(count: number): void },
): AsyncGenerator<ChunkResult> {
  const { model, maxCalls, concurrency = 8, signal, tally } = run;
  const agent = run.agent && sharedAgent(run.agent, { maxCalls });
  for await (const chunk of chunks) {
    yield await processor.processWith(chunk, async (rows, options) => {
      // A question's deadline runs from its call, so rows wait here and never inside the agent.
      const lanes = Math.max(1, Math.min(concurrency, rows.length));
      const asked = { ...options, agent, signal, tally, concurrency: Math.floor(concurrency / lanes) };
      const results = new Array<Evaluation | undefined>(rows.length);
      let [next, done] = [0, 0];
      async function lane(): Promise<void> {
        while (next < rows.length) {
          const index = next++;
          const inputs = rows[index];
          if (inputs) results[index] = await model.evaluateAsync(inputs, asked);
          run.onRows(++done);
        }
      }
      await Promise.all(Array.from({ length: lanes }, lane));
      return results;
    });
  }
}
