import { expect, test } from "vitest";
import { withPicturesNamed } from "./embedded-image.ts";

test.each([
  ['See ![Sales \\[Q1\\]](data:image/png;base64,AAAA "Chart").', "See [Sales [Q1]]."],
  ['<p><img src="data:image/webp;base64,AA==" alt="Logo"></p>', "<p>[Logo]</p>"],
  ["[logo]: data:image/svg+xml;base64,AA+/ and more", "[logo]: [picture] and more"],
  ["![Far](https://example.com/a.png) data:text/html;base64,AAAA", undefined],
])("the pictures of %j are named", (text, named) => {
  expect(withPicturesNamed(text)).toBe(named ?? text);
});
