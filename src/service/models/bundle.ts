// A stored version with the versions that it imports: all that any thread needs to compile it.

import type { DialectName } from "../../index.ts";
import type { GraphElement } from "../../model/index.ts";
import type { Outline } from "../definitions/outline.ts";

/** An import, fixed to one version when the importer was deployed. */
export interface Pin {
  /** Its key in `loadModel`'s `imports`: the location, name or namespace by which the importer asks for it. */
  key: string;
  model: string;
  number: number;
  version: string;
}

export interface Bundle<Source = string> {
  hash: string;
  source: Source;
  /** Every import, including the imports of imports. */
  imports: (Pin & { source: Source })[];
  dialect: DialectName | undefined;
}

/** What a version takes and gives. It is worked out once, at deployment. */
export interface Description {
  /** It is stored so that listing a thousand models compiles none of them. Versions that 0.1 stored lack it. */
  outline?: Outline;
  description?: string;
  decisions: Element[];
  services: Element[];
  outputs: string[];
  inputSchema: Record<string, unknown>;
  outputSchema: Record<string, unknown>;
  asksAgents: boolean;
}

type Element = Pick<GraphElement, "id" | "name" | "description">;

export const sizeOf = ({ source, imports }: Bundle<string | Uint8Array>): number =>
  imports.reduce((sum, each) => sum + each.source.length, source.length);

function sharedBytes(text: string): Uint8Array {
  const bytes = Buffer.from(new SharedArrayBuffer(Buffer.byteLength(text)));
  bytes.write(text);
  return bytes;
}

/** Copies the bundle into shared memory, so that sending it to another thread copies nothing. */
export function shareable(bundle: Bundle): Bundle<Uint8Array> {
  const imports = bundle.imports.map((each) => ({ ...each, source: sharedBytes(each.source) }));
  return { ...bundle, source: sharedBytes(bundle.source), imports };
}
