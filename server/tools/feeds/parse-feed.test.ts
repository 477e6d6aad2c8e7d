import { expect, test } from "vitest";
import { parseFeed } from "./parse-feed.ts";
import { rss, story } from "./testing/rss.ts";

const URL = "https://post.example/news/feed.xml";

function itemsOf(text: string) {
  const feed = parseFeed({ text, url: URL });
  return feed.ok ? feed.value.items : feed.issues;
}

test.each([
  [
    "RSS 2.0",
    `\uFEFF\n\n<!-- <feed> -->${rss([
      {
        guid: "7",
        title: "Fish &amp;amp; chips &#8212; Vec&lt;T&gt;",
        link: "../7?a=1&amp;b=2",
        pubDate: "Mon, 15 Mar 2027 10:00:00 CET",
        description: "&lt;p&gt;One&lt;/p&gt;&lt;p&gt;Two&lt;/p&gt;",
        "content:encoded": `<![CDATA[<p><a href='a?x=1&amp;y=2' id=a>Go</a> <img src=/i.png><script>no</script></p>]]>`,
        author: "ines@post.example (Ines)",
        category: "Food",
      },
    ])}`,
    {
      guid: "7",
      title: "Fish & chips — Vec<T>",
      link: "https://post.example/7?a=1&b=2",
      published: "2027-03-15T09:00:00.000Z",
      summary: "One\nTwo",
      content: `<p><a href="https://post.example/news/a?x=1&amp;y=2" id=a>Go</a> <img src="https://post.example/i.png"><script>no</script></p>`,
      text: "Go",
      author: "Ines",
      categories: ["Food"],
    },
  ],
  [
    "RSS 0.91",
    `<!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "rss-0.91.dtd">
    <rss version="0.91"><channel><item><title>Caf&eacute;</title><link>javascript:go()</link></item></channel></rss>`,
    { guid: "", title: "Café", link: "", published: null },
  ],
  [
    "RSS 1.0",
    `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
    <channel><title>T</title></channel>
    <item rdf:about="urn:1"><title>One</title><link>/1</link><dc:date>2027-03-15T10:00</dc:date><dc:creator>Ines</dc:creator></item></rdf:RDF>`,
    { guid: "urn:1", link: "https://post.example/1", published: "2027-03-15T10:00:00.000Z", author: "Ines" },
  ],
  [
    "Atom",
    `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://cdn.example/a/"><author><name>Ines</name></author>
    <entry xml:base="b/"><id>tag:1</id><title type="html">&lt;b&gt;One&lt;/b&gt;</title><updated>2027-03-15T10:00:00+01:00</updated>
    <link rel="edit" href="edit"/><link href="1"/><content type="text"><![CDATA[Use <rss version="2.0"> &amp; </b>]]></content></entry></feed>`,
    {
      guid: "tag:1",
      title: "One",
      link: "https://cdn.example/a/b/1",
      published: "2027-03-15T09:00:00.000Z",
      summary: 'Use <rss version="2.0"> &amp; </b>',
      author: "Ines",
    },
  ],
  [
    "JSON Feed",
    `{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": 9007199254740993123, "url": "/1", "content_text": "a <b> c", "tags": ["x"]}]}`,
    { guid: "9007199254740993123", link: "https://post.example/1", content: "a <b> c", categories: ["x"] },
  ],
])("reads %s", (_, text, item) => {
  expect(itemsOf(text)).toMatchObject([item]);
});

test("items come oldest first: by their dates, or else from the end", () => {
  expect(itemsOf(rss([2, 3, 1].map(story)))).toMatchObject(["1", "2", "3"].map((guid) => ({ guid })));
  expect(itemsOf(rss([{ title: "b" }, { title: "a", pubDate: "01/02/2027" }]))).toMatchObject([
    { title: "a", published: null },
    { title: "b" },
  ]);
});

test.each([
  rss([]),
  '<rss version="2.0"><channel></channel></rss>',
  '<feed xmlns="http://www.w3.org/2005/Atom"></feed>',
  '{"version": "https://jsonfeed.org/version/1", "items": []}',
])("a feed may have no items: %s", (text) => {
  expect(itemsOf(text)).toEqual([]);
});

test.each([
  ["", "is empty."],
  [rss([story(1)]).slice(0, -30), "breaks off before its end."],
  ['{"items": [', "is not valid JSON."],
  ['[{"id": 1}]', "A Poll trigger"],
  ["<urlset></urlset>", "It opens with <urlset>."],
  ["<html><title>Sign in</title></html>", "a web page that says “Sign in”. It names no feed."],
  [
    '<!doctype html><link rel="alternate" type="application/rss+xml" href="/rss"><link type="application/atom+xml" href=atom>',
    "https://post.example/rss or https://post.example/news/atom",
  ],
])("%j is refused with its cause", (text, cause) => {
  expect(itemsOf(text)).toMatchObject([{ message: expect.stringContaining(cause) }]);
});
