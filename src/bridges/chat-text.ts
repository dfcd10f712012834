// The text that goes to a language model, and the answer within the text that comes back.
import { readJsonText } from "../agents/answer.ts";
import type { TypeSpec } from "../model/index.ts";

/** The first character of the marks by which open models tell one turn of a chat from the next. */
const CONTROL_MARK =
  /<(?=[|｜]|\w+\|>|\/?(?:s|bos|eos|think|(?:start|end)_of_turn|<\/?SYS>)>)|\[(?=\/?(?:INST|SYSTEM_PROMPT)\])/g;

/**
 * Servers of open models read such a mark as a control token even within a message, so that bound text could end its
 * turn and go on as the system. A zero-width space keeps it text.
 */
export const asPlainText = (prompt: string): string => prompt.replace(CONTROL_MARK, "$&\u200b");

/** No context window is this small, so a lower token count only means that the server left out its cached tokens. */
const MIN_CONTEXT_TOKENS = 1000;

/** Ollama silently truncates a prompt to its context window. Then it counts fewer tokens than the prompt has words. */
export function wasCut(prompt: string, inputTokens = 0): boolean {
  return inputTokens >= MIN_CONTEXT_TOKENS && prompt.trim().split(/\s+/, inputTokens + 1).length > inputTokens;
}

/** A server that ignores the schema may give the answer bare, or after its thinking. Undefined where there is none. */
export function answerIn(text: string, { typeRef = "string", enumeration, collection, components }: TypeSpec): unknown {
  // Some chat templates open the thinking themselves, so that only its end is in the text.
  const bare = text.replace(/^(?!\s*[{[`"])[\s\S]*?<\/think>/, "").trim();
  const json = readJsonText(bare);
  if (json === undefined) {
    // Any text is a valid free-text answer, so for that type only JSON distinguishes an answer from an apology.
    const expectsText = typeRef === "string" && !enumeration && !collection && !components;
    return expectsText || /^(?:$|[{[`])/.test(bare) ? undefined : bare;
  }
  const keys = Object.keys(Object(json));
  const isWrapped = keys.includes("value") && (keys.length === 1 || !Object.hasOwn(components ?? {}, "value"));
  return isWrapped ? (json as { value: unknown }).value : json;
}
