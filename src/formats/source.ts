// Turns a file's bytes into text, within the limit on size.

import { RulingError } from "../diagnostics/index.ts";
import { asLimitError, defaultLimits } from "../feel/limits.ts";
import { textDecoder } from "../rows/text.ts";

export type Source = string | Uint8Array | ArrayBuffer;

export interface SourceOptions {
  /** Names the source in diagnostics. */
  file?: string;
  /** The encoding of bytes that are not UTF-8. */
  encoding?: string;
  /** `fileSize` counts bytes, or the characters of a string. The default is 256 MB. */
  limits?: { fileSize?: number };
}

export function isSource(value: unknown): value is Source {
  return typeof value === "string" || ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}

export const placeIn = (file: string | undefined) => (file === undefined ? {} : { file });

/** Reads a model, and refuses one whose types, paths or markup nest deeper than JavaScript's call stack allows. */
export function withinStack<Result>(file: string | undefined, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof RulingError) throw error;
    const { code, message } = asLimitError(error);
    throw new RulingError(code, `the model is nested too deeply: reading ${message}`, placeIn(file));
  }
}

/** `option` is how the user names another encoding, where there is a way. */
export function sourceText(source: Source, options: SourceOptions = {}, option?: string): string {
  const { file, limits } = options;
  const size = typeof source === "string" ? source.length : source.byteLength;
  const limit = limits?.fileSize ?? defaultLimits.fileSize;
  if (size > limit) {
    const message = `the file has ${size} bytes, and the limit fileSize is ${limit}`;
    throw new RulingError("limit-exceeded", message, placeIn(file), "raise limits.fileSize if the file is trusted");
  }
  if (typeof source === "string") return source.startsWith("\uFEFF") ? source.slice(1) : source;
  const bytes = ArrayBuffer.isView(source) ? source : new Uint8Array(source);
  const encoding = options.encoding ?? statedByXml(bytes);
  const decode = textDecoder({ file, encoding }, option);
  // Outside streaming mode, which is slower, Node 20 reads windows-1252 as Latin-1 and so loses "€".
  return encoding ? decode(bytes, true) + decode() : decode(bytes);
}

/** XML states its own encoding, as XML 1.0 lays down in 4.3.3. A declaration that reads byte by byte is not in UTF-16. */
function statedByXml(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  if (start.startsWith("\xff\xfe<\0")) return "utf-16le";
  if (start.startsWith("\xfe\xff\0<")) return "utf-16be";
  return /^\s*<\?xml\s[^>]*encoding\s*=\s*["'](?!utf-?(?:8|16))([\w.:-]+)/i.exec(start)?.[1];
}

export const isMarkdownPath = (path: string): boolean => /\.md$/i.test(path);

/** Markdown has headings, and may open with a comment, as XML may. */
export function isMarkdown(text: string, file = ""): boolean {
  if (isMarkdownPath(file)) return true;
  let start = text.search(/\S/);
  while (text.startsWith("<!--", start) && text.includes("-->", start)) {
    const end = text.indexOf("-->", start) + "-->".length;
    start = end + Math.max(0, text.slice(end).search(/\S/));
  }
  return !"<{[".includes(text[start]) && /^ {0,3}##? |^===/m.test(text);
}
