// The worker that writes and compresses a draft for its backup. For a large model, that takes many frames.
import { type Draft, sourceOf } from "./source.ts";

async function packed(draft: Draft): Promise<string> {
  const stream = new Blob([await sourceOf(draft)]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** The reply is undefined where the model cannot be written. */
addEventListener("message", async ({ data, ports: [port] }: MessageEvent<Draft>) =>
  port.postMessage(await packed(data).catch(() => undefined)),
);
