// One state of a model that is being edited, to and from its text.
import { type Diagnostic, RulingError } from "ruling";
import type { Definitions, ItemDefinition } from "ruling/formats";
import { readModel } from "../../../src/formats/read.ts";
import { importsModel } from "../../../src/model/imports.ts";
import { type TextFormat, textFormatOf } from "../../../src/service/models/formats.ts";
import type { written } from "../models/writing.ts";
import type { Rename } from "./renames.ts";

export interface Draft {
  definitions: Definitions;
  /** What the reader reported. */
  diagnostics: Diagnostic[];
  /** Present where the text came last, so that it is saved letter for letter. */
  text?: string;
  /** Why the text cannot be read. The definitions are then those of the last text that could. */
  fault?: RulingError;
  /** The text is newer than the definitions, and waits for a pause in the typing. */
  isUnread?: boolean;
  /** The parts of the text that an edit of the definitions has left behind, until the user agrees to that. */
  dropped?: Diagnostic[];
  format: TextFormat;
  /** The sources of the stored version's imports, whose names Markdown is written with. */
  imports: string[];
  isLarge: boolean;
  /** All that were made since the version was opened. */
  renames: Rename[];
}

/** A source of this length takes long enough to read and compile that typing would feel it. */
const LARGE_SOURCE = 100_000;
/** So does a table into which this many rules have been pasted. */
const LARGE_TABLE = 500;

export function draftOf(text: string, previous?: Draft, imports = previous?.imports ?? []): Draft {
  const diagnostics: Diagnostic[] = [];
  try {
    const definitions = readModel(text, { diagnostics });
    const [format, isLarge] = [textFormatOf(text), text.length > LARGE_SOURCE];
    return { definitions, diagnostics, text, format, imports, isLarge, renames: previous?.renames ?? [] };
  } catch (fault) {
    if (!previous || !(fault instanceof RulingError)) throw fault;
    return { ...previous, text, fault, isUnread: false };
  }
}

export const withText = (draft: Draft, text: string): Draft =>
  draft.isLarge ? { ...draft, text, isUnread: true } : draftOf(text, draft);

export function withDefinitions(
  { format, imports, isLarge, diagnostics, renames, dropped = [] }: Draft,
  definitions: Definitions,
): Draft {
  // The XML reader keeps what it does not know. The VDJ reader has no place for it.
  const isDropped = ({ code }: Diagnostic) =>
    code === "malformed-model" || (code === "unknown-property" && format === "vdj");
  return {
    definitions,
    diagnostics: [],
    dropped: [...dropped, ...diagnostics.filter(isDropped)],
    format,
    imports,
    renames,
    isLarge:
      isLarge ||
      definitions.decisions.some(({ logic }) => logic?.kind === "decisionTable" && logic.rules.length > LARGE_TABLE),
  };
}

const hasOptional = ({ optional = false, components = [] }: ItemDefinition): boolean =>
  optional || components.some(hasOptional);

/**
 * VDJ stays VDJ until it gets what it has no place for: a diagram, an import or an optional field.
 * JDM has no writer, so an edit of its definitions makes DMN.
 */
export function formatOf({ format, definitions, text }: Draft): TextFormat {
  if (format === "jdm") return text === undefined ? "dmn" : format;
  const { diagrams, imports, itemDefinitions } = definitions;
  const isBeyondVdj = () => diagrams || imports.some(importsModel) || itemDefinitions.some(hasOptional);
  return format === "vdj" && isBeyondVdj() ? "dmn" : format;
}

/** Throws a `RulingError` where Markdown cannot hold an edit. No other format has a place for its examples. */
export function sourceWith(write: typeof written, draft: Draft, diagnostics?: Diagnostic[]): string {
  return (
    draft.text ?? write(draft.definitions, formatOf(draft), { imports: draft.imports, drawAll: true, diagnostics })
  );
}

/** As `sourceWith`, for what has not loaded the writers. */
export async function sourceOf(draft: Draft, diagnostics?: Diagnostic[]): Promise<string> {
  return draft.text ?? sourceWith((await import("../models/writing.ts")).written, draft, diagnostics);
}
