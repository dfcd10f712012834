// The saved form of classifiers: gzip around one line of JSON and then each classifier's arrays, little-endian.
import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod/mini";
import { RulingError } from "../../diagnostics/index.ts";
import type { Weights } from "./classifier.ts";

const FORMAT = "ruling-router";
/** Rises with any change to the layout or to the features, since weights mean nothing under other features. */
const VERSION = 1;
const MOST_BYTES = 1 << 29;

const count = z.int().check(z.minimum(0));
const shapes = z.array(
  z.object({ labels: z.array(z.string()), unit: z.number(), unseenRarity: count, features: count, values: count }),
);

export function writeClassifiers(settings: object, classifiers: readonly Weights[]): Uint8Array {
  const header = JSON.stringify({
    format: FORMAT,
    version: VERSION,
    settings,
    classifiers: classifiers.map(({ labels, unit, unseenRarity, features, values }) => {
      return { labels, unit, unseenRarity, features: features.length, values: values.length };
    }),
  });
  const arrays = classifiers.flatMap((each) => [each.features, each.rarities, each.counts, each.targets, each.values]);
  return gzipSync(Buffer.concat([Buffer.from(`${header}\n`), ...arrays.map((each) => new Uint8Array(each.buffer))]));
}

export function readClassifiers<Settings>(
  saved: Uint8Array,
  schema: z.ZodMiniType<Settings>,
): { settings: Settings; classifiers: Weights[] } {
  try {
    const bytes = gunzipSync(saved, { maxOutputLength: MOST_BYTES, chunkSize: 1 << 20 });
    let at = bytes.indexOf("\n") + 1;
    const header = JSON.parse(bytes.toString("utf8", 0, at));
    if (header.format !== FORMAT) throw new TypeError("another format");
    if (header.version !== VERSION) {
      const message = `the router was saved in format version ${header.version}, and this Ruling reads version ${VERSION}`;
      throw new RulingError("bad-router-file", message, {}, "train it again with this version of Ruling");
    }
    const take = (length: number) => {
      at += length;
      if (at > bytes.length) throw new RangeError("cut short");
      return new Uint8Array(bytes.subarray(at - length, at)).buffer;
    };
    const classifiers = shapes.parse(header.classifiers).map((shape) => ({
      ...shape,
      features: new Int32Array(take(4 * shape.features)),
      rarities: new Uint8Array(take(shape.features)),
      counts: new Uint16Array(take(2 * shape.features)),
      targets: new Uint16Array(take(2 * shape.values)),
      values: new Int8Array(take(shape.values)),
    }));
    if (classifiers.length === 0) throw new RangeError("no classifier");
    return { settings: schema.parse(header.settings), classifiers };
  } catch (error) {
    if (error instanceof RulingError) throw error;
    const hint = "a router is the bytes that `ruling route train` or `router.save()` gives";
    throw new RulingError("bad-router-file", "this is not a saved router, or it is damaged", {}, hint);
  }
}
