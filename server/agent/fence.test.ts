import { expect, it } from "vitest";
import type { Format } from "../../shared/app/data-type.ts";
import { unfence } from "./prompt-data.ts";

it.each<[string, Format, string, string]>([
  ["JSON", "json", '```json\n{"score":9}\n```', '{"score":9}'],
  ["CSV with no language and CRLF", "csv", "```\r\na,b\r\n1,2\r\n```\r\n", "a,b\r\n1,2"],
  ["a table between remarks", "csv", "Sure!\nHere it is:\n\n```csv\na\n1\n```\n\nAnything else?", "a\n1"],
  ["JSON on the fence's own line", "json", '```json {"score":9}```', '{"score":9}'],
  ["JSON that runs into the closing fence", "json", '```json\n{"score":9}```', '{"score":9}'],
  ["a fence that is never closed", "html", "```html\n<p>Hi</p>", "<p>Hi</p>"],
  ["code that holds a fence", "code", '```python\ns = """\n```\n"""\n```', 's = """\n```\n"""'],
  ["a whole Markdown document", "markdown", "```markdown\n# Hi\n```js\nx\n```\n```", "# Hi\n```js\nx\n```"],
])("takes the fence off %s", (_, format, text, expected) => {
  expect(unfence(text, format)).toBe(expected);
});

it.each<[string, Format, string]>([
  ["Markdown that is one code block", "markdown", "```js\nx\n```"],
  ["Markdown that shows Markdown", "markdown", "Write this:\n```markdown\n# Hi\n```"],
  ["a fence inside a docstring", "code", '"""Usage:\n```python\nf()\n```\n"""'],
  ["a fence inside a cell", "csv", 'note\n"see\n```\nx\n```"'],
  ["a fence inside a JSON string", "json", '{"text":"```\\nx\\n```"}'],
])("leaves %s alone", (_, format, text) => {
  expect(unfence(text, format)).toBe(text);
});

it("shows no part of a fence while the text is being written", () => {
  const text = '```json\n{"a":\n1}\n```\n';
  for (let length = 0; length <= text.length; length++) {
    expect('{"a":\n1}'.startsWith(unfence(text.slice(0, length), "json"))).toBe(true);
  }
});
