// The entry `ruling/formats`: models to and from DMN XML, VDJ, Markdown and spreadsheets. It uses no Node API.
export type * from "../model/index.ts";
export { type DmnOptions, writeDmn } from "./dmn/write.ts";
export { locate } from "./locate.ts";
export { formatMarkdown } from "./markdown/align.ts";
export { type MarkdownOptions, writeMarkdown } from "./markdown/write.ts";
export { type ModelSource, type ReadOptions, readModel } from "./read.ts";
export { type SourceOptions, sourceText } from "./source.ts";
export * from "./spreadsheet/index.ts";
export { type VdjOptions, writeVdj } from "./vdj/write.ts";
