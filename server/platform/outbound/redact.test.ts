import fc from "fast-check";
import { expect, test } from "vitest";
import { redact } from "./redact.ts";

const KEY = "sk_live/Ab+9&x=Z0";
const code = (character: string): number => character.charCodeAt(0);
const hex = (character: string): string => code(character).toString(16).padStart(2, "0");
const base64 = (text: string): string => Buffer.from(text).toString("base64");

test.each([
  ["as it is", KEY],
  ["in hexadecimal references", "sk_live&#x2F;Ab&#X2b;9&amp;x&#x0003D;Z0"],
  ["in decimal references, one of them left open", "sk_live&#47Ab&#043;9&#38;x=Z0"],
  ["in named references of any case", "sk&lowbar;live&SOL;Ab&plus;9&AMP;x&equals;Z0"],
  ["escaped for HTML twice", "sk_live&amp;#x2F;Ab+9&amp;amp;x=Z0"],
  ["partly percent-encoded", "sk_live/Ab%2b9%26x=Z0"],
  ["percent-encoded twice", "sk_live%252FAb%252B9%2526x%253DZ0"],
  ["escaped for HTML, then for JSON", "sk_live\\u0026#x2F;Ab\\u002B9\\u0026amp;x=Z0"],
  ["escaped for HTML, then for a URL", "sk_live%26%2347%3BAb%2B9%26amp%3Bx%3DZ0"],
  ["escaped for Markdown", "sk\\_live/Ab\\+9&x\\=Z0"],
  ["broken by tags and lines", 'sk_live<wbr>&#x2F;<b class="hit">Ab</b>+9\r\n&amp;x=Z0'],
])("a key is found %s, and the text around it stays as written", (_, echo) => {
  expect(redact(`<a href="?a=%20&amp;key=${echo}">&lt;${echo}&gt;</a>`, [KEY])).toBe(
    '<a href="?a=%20&amp;key=[redacted]">&lt;[redacted]&gt;</a>',
  );
});

test.each([
  ["pass word/é1", "pass+word%2F%C3%A91"],
  ["pass word/é1", "pass word&sol;&eacute;1"],
  ["50%25&amp;/more", "50%25&amp;amp;&#47;more"],
  ["a\\n/secret\\", "a\\n&#47;secret\\"],
])("the secret %s is found as %s", (secret, echo) => {
  expect(redact(`(${echo})`, [secret])).toMatch(/^\(\[redacted]\\?\)$/);
});

test("a key is found under any three escapings of any of its characters", () => {
  const escapings = [
    { must: "%", write: (each: string) => `%${hex(each)}` },
    { must: "&", write: (each: string) => `&#${code(each)};` },
    { must: "&", write: (each: string) => `&#x${hex(each).toUpperCase()};` },
    { must: "\\", write: (each: string) => `\\u00${hex(each)}` },
  ];
  const layer = fc.tuple(fc.constantFrom(...escapings), fc.subarray([..."/+=_&#;%\\a0"]));
  fc.assert(
    fc.property(fc.stringMatching(/^[\w/+=&.~-]{12,40}$/), fc.array(layer, { maxLength: 3 }), (key, layers) => {
      const echo = layers.reduce(
        (text, [{ must, write }, chosen]) =>
          text.replace(/./g, (each) => (each === must || chosen.includes(each) ? write(each) : each)),
        key,
      );
      expect(redact(`key: ${echo} (refused)`, [key])).toBe("key: [redacted] (refused)");
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a file in base64 loses the escaped key that it holds, and can still be read", () => {
  const file = { base64: base64("<p>Your key is sk_live&#x2F;Ab+9&amp;x=Z0.</p>") };
  expect(redact(file, [KEY])).toEqual({ base64: base64("<p>Your key is [redacted].</p>") });
});

test("a key is found in base64 that starts in the middle of a word, or is wrapped", () => {
  const encoded = base64(`user:${KEY}`);
  for (const echo of [`/x/${encoded}`, `${encoded.slice(0, 14)}\n${encoded.slice(14)}`]) {
    expect(redact(echo, [KEY])).toMatch(/^.{6,10}\[redacted].{0,3}$/);
  }
});

test("bytes in UTF-16 lose the key, and can still be read", () => {
  const bytes = Buffer.from(`Key ${KEY} refused`, "utf16le").toString("latin1");
  expect(Buffer.from(redact(bytes, [KEY]), "latin1").toString("utf16le")).toBe("Key [redacted] refused");
});

test("names and numbers lose a secret too, and a secret too short to be one is left", () => {
  const value = { [KEY]: [20481024, 7, "pin"] };
  expect(redact(value, [KEY, "20481024", "pin", "7"])).toEqual({ "[redacted]": ["[redacted]", 7, "pin"] });
});

test.each(["&amp;amp;", "amp;", "%25", "\\", "<a ", "&#1", "a", "sk_live/"])("a megabyte of %s stays whole", (part) => {
  const text = `&${part.repeat(1_000_000 / part.length)}`;
  expect(redact(`${text} ${KEY}`, [KEY]) === `${text} [redacted]`).toBe(true);
});
