// The versions that one thread has compiled, within a share of its heap.
import { getHeapStatistics } from "node:v8";
import { LRUCache } from "lru-cache";
import type { CompiledModel } from "../../engine/model.ts";
import { type Limits, loadModel } from "../../index.ts";
import { HEAP_BYTES } from "../settings.ts";
import { type Bundle, sizeOf } from "./bundle.ts";

/** What a compiled model usually keeps at most: a fixed part, and bytes for each character of its source. */
const WEIGHT = { model: 40_000, character: 12 };

export class CompiledCache {
  private readonly limits: Limits;
  private readonly models: LRUCache<string, CompiledModel>;

  constructor(limits: Limits, bytes = HEAP_BYTES / 4) {
    this.limits = limits;
    this.models = new LRUCache({ maxSize: Math.ceil(bytes) });
  }

  get(bundle: Bundle<string | Uint8Array>): CompiledModel {
    return this.models.get(bundle.hash) ?? this.compile(bundle);
  }

  private compile(bundle: Bundle<string | Uint8Array>): CompiledModel {
    // A table with no constant cell keeps several times the usual weight. V8 gives up well before its limit, which
    // counts the young generation too.
    const heap = getHeapStatistics();
    if (heap.used_heap_size > 0.4 * heap.heap_size_limit) this.models.clear();
    const { hash, source, dialect } = bundle;
    const imports = Object.fromEntries(bundle.imports.map((each) => [each.key, each.source]));
    const model = loadModel(source, { imports, dialect, limits: this.limits }) as CompiledModel;
    const size = Math.min(WEIGHT.model + WEIGHT.character * sizeOf(bundle), this.models.maxSize >> 1);
    this.models.set(hash, model, { size });
    return model;
  }
}
