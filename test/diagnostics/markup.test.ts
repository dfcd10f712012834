import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { escapeMarkup } from "../../src/diagnostics/markup.ts";

test.each([
  ["plain text, 🐎", "plain text, 🐎", "plain text, 🐎"],
  ['<a b="&amp;">', "&lt;a b=&quot;&amp;amp;&quot;&gt;", '&lt;a b="&amp;amp;"&gt;'],
  ["\t\r\n", "&#9;&#13;&#10;", "\t&#13;\n"],
  ["\0\x1b\ud800\uffff", "\ufffd\ufffd\ufffd\ufffd", "\ufffd\ufffd\ufffd\ufffd"],
])("%j is %j in an attribute and %j as content", (text, attribute, content) => {
  expect([escapeMarkup(text), escapeMarkup(text, "content")]).toEqual([attribute, content]);
});

test("an XML parser reads back the text that was escaped", () => {
  const unit = fc.constantFrom(..."&<>\"'\t\n\r ];#aé🐎", "]]>", "&lt;");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (text) => {
      const read: unknown[] = [];
      const parser = new SaxesParser();
      parser.on("opentag", ({ attributes }) => read.push(attributes.b));
      parser.on("text", (content) => read.push(content));
      parser.write(`<a b="${escapeMarkup(text)}">${escapeMarkup(text, "content")}</a>`).close();
      expect(read).toEqual([text, text]);
    }),
    { seed: 1 },
  );
});
