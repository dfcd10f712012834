// A stored version with the versions that it imports: all that any thread needs to compile it.
import { type DialectName, type Limits, loadModel, type Model } from "../index.ts";

/** An import, fixed to one version when the importer was deployed. */
export interface Pin {
  /** Its key in `loadModel`'s `imports`: the location, name or namespace by which the importer asks for it. */
  key: string;
  model: string;
  number: number;
  version: string;
}

export interface Bundle {
  hash: string;
  source: string;
  /** Imports of imports too. */
  imports: (Pin & { source: string })[];
  dialect: DialectName | undefined;
}

export function compile({ source, imports, dialect }: Bundle, limits: Partial<Limits>): Model {
  const sources = Object.fromEntries(imports.map((each) => [each.key, each.source]));
  return loadModel(source, { imports: sources, dialect, limits });
}

export const sizeOf = ({ source, imports }: Bundle): number =>
  imports.reduce((sum, each) => sum + each.source.length, source.length + 1);
