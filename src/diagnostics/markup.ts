// Escapes text for XML, SVG and HTML.

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\t": "&#9;",
  "\n": "&#10;",
  "\r": "&#13;",
};

// A parser turns a raw carriage return into a line feed and, within an attribute, a tab or a line feed into a space.
const SPECIAL = { attribute: /[&<>"\t\n\r]/g, content: /[&<>\r]/g };

/** XML 1.0 has no way to write most control characters, or half of a surrogate pair. */
export const NOT_IN_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/**
 * Escapes text for an attribute in double quotes, which is safe as an element's content too. With "content", quotes,
 * tabs and line feeds stay as they are. A character that XML cannot hold becomes U+FFFD.
 */
export function escapeMarkup(text: string, place: keyof typeof SPECIAL = "attribute"): string {
  if (!/[^ !#-%'-;=?-~]/.test(text)) return text;
  return text.replace(NOT_IN_XML, "\uFFFD").replace(SPECIAL[place], (character) => ENTITIES[character]);
}
