// The names that every expression knows: those of the built-ins and the types.
import { Vocabulary } from "../syntax/vocabulary.ts";
import { builtinTypes } from "../values/type.ts";
import type { Library } from "./builtin.ts";

const vocabularies = new WeakMap<Library, Vocabulary>();

export function baseVocabulary(library: Library): Vocabulary {
  if (!vocabularies.has(library))
    vocabularies.set(library, new Vocabulary(undefined, [...library.keys(), ...builtinTypes.keys()]));
  return vocabularies.get(library)!;
}
