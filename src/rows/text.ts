// Turns bytes into text, and lets go of the text that a kept piece was cut from.
import { RulingError } from "../diagnostics/index.ts";

/** Refuses bytes of another encoding, and drops a byte-order mark. `stream` says that more will follow. */
export function textDecoder({ encoding, file }: { encoding?: string; file?: string }, option?: string) {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (bytes?: Uint8Array, stream = false): string => {
    try {
      decoder ??= new TextDecoder(encoding, { fatal: true });
      return decoder.decode(bytes, { stream });
    } catch {
      const other = option ? `, or name its encoding, as in ${option} windows-1252 or ${option} utf-16le` : "";
      const message = decoder
        ? `the file is not ${decoder.encoding.toUpperCase()} text`
        : `there is no encoding "${encoding}"`;
      throw new RulingError(
        "invalid-encoding",
        message,
        file === undefined ? {} : { file },
        `save it as UTF-8${other}`,
      );
    }
  };
}

/** V8 keeps a slice of 13 characters or more as a view of its source, which would keep all of that in memory. */
export const detach = (text: string) => (text.length < 13 ? text : [text.slice(0, 6), text.slice(6)].join(""));
