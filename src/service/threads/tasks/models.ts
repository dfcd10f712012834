// The limits of a worker thread, and the models that it has compiled.
import { workerData } from "piscina";
import type { CompiledModel } from "../../../engine/model.ts";
import type { Bundle } from "../../models/bundle.ts";
import { CompiledCache } from "../../models/compiled.ts";
import { HEAP_BYTES, type ThreadLimits } from "../../settings.ts";

export const limits: ThreadLimits = workerData;

/** Each worker has a cache of its own, which is small so that most of its heap is free to work in. */
const compiled = new CompiledCache(limits.engine, HEAP_BYTES / 16);

export const modelOf = (bundle: Bundle<string | Uint8Array>): CompiledModel => compiled.get(bundle);
