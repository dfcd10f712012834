// The models that a worker thread has compiled.
import { LRUCache } from "lru-cache";
import { workerData } from "piscina";
import type { Limits, Model } from "../../index.ts";
import { type Bundle, compile, sizeOf } from "../bundle.ts";

export const limits: Limits = workerData;

const models = new LRUCache<string, Model>({ max: 20, maxSize: 2 ** 25 });

export function modelOf(bundle: Bundle): Model {
  const model = models.get(bundle.hash) ?? compile(bundle, limits);
  models.set(bundle.hash, model, { size: Math.min(sizeOf(bundle), 2 ** 24) });
  return model;
}
