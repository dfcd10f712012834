// A worker thread of a batch: loads the model once, and processes the chunks that it is sent.
import { workerData } from "piscina";
import { loadModel } from "../index.ts";
import type { Chunk } from "../rows/blocks.ts";
import { type ChunkResult, Processor } from "./job.ts";
import type { WorkerSetup } from "./threads.ts";

const { definitions, options, job }: WorkerSetup = workerData;
const processor = new Processor(loadModel(definitions, options), job);

export default function processChunk(chunk: Chunk): ChunkResult {
  return processor.process(chunk);
}
